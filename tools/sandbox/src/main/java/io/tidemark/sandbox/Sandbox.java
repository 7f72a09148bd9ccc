package io.tidemark.sandbox;

import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Map;

/** A Kafka broker and a PostgreSQL server, whose data lives in one folder. */
public final class Sandbox implements AutoCloseable {
    public static final String HOST = "127.0.0.1";

    private final Path folder;
    private final int kafkaPort;
    private final int postgresPort;
    private final boolean restricted;
    private volatile PostgresServer postgres;
    private volatile KafkaBroker kafka;

    private Sandbox(Path folder, int kafkaPort, int postgresPort, boolean restricted)
            throws IOException {
        this.folder = folder;
        this.kafkaPort = Ports.claim(kafkaPort, "--kafka-port");
        this.postgresPort = Ports.claim(postgresPort, "--postgres-port");
        this.restricted = restricted;
        this.postgres = startPostgres();
        try {
            this.kafka = startKafka();
        } catch (IOException | RuntimeException e) {
            postgres.close();
            throw e;
        }
    }

    /**
     * Starts both servers on the folder's data, with a {@link RestrictedLogin}. Port 0 means any
     * free one.
     */
    public static Sandbox startRestricted(Path folder, int kafkaPort, int postgresPort)
            throws IOException {
        return new Sandbox(folder, kafkaPort, postgresPort, true);
    }

    /** Like {@link #startRestricted}, but {@code postgres} is a superuser. For tests. */
    public static Sandbox start(Path folder, int kafkaPort, int postgresPort) throws IOException {
        return new Sandbox(folder, kafkaPort, postgresPort, false);
    }

    private PostgresServer startPostgres() throws IOException {
        Path data = folder.resolve("postgres");
        return restricted
                ? PostgresServer.startRestricted(data, postgresPort)
                : PostgresServer.start(data, postgresPort);
    }

    private KafkaBroker startKafka() throws IOException {
        return KafkaBroker.start(folder.resolve("kafka"), kafkaPort, Map.of());
    }

    public void restartPostgres() throws IOException {
        postgres.close();
        postgres = startPostgres();
    }

    public void restartKafka() throws IOException {
        kafka.close();
        kafka = startKafka();
    }

    public String kafkaAddress() {
        return kafka.address();
    }

    /** The user {@code postgres} needs no password. */
    public String jdbcUrl(String database) {
        return postgres.jdbcUrl(database);
    }

    /** Values come as text, so that they print the same on every call. */
    public Connection connect(String database) throws SQLException {
        return DriverManager.getConnection(
                jdbcUrl(database) + "?binaryTransfer=false", "postgres", "");
    }

    @Override
    public void close() throws IOException {
        try {
            kafka.close();
        } finally {
            postgres.close();
        }
    }
}
