package io.tidemark.sandbox;

import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;

/** A Kafka broker and a PostgreSQL server, whose data lives in one folder. */
public final class Sandbox implements AutoCloseable {
    static final String HOST = "127.0.0.1";

    private final PostgresServer postgres;
    private final KafkaBroker kafka;

    private Sandbox(PostgresServer postgres, KafkaBroker kafka) {
        this.postgres = postgres;
        this.kafka = kafka;
    }

    /** Starts both, on the data that the folder holds, if any. Port 0 means any free one. */
    public static Sandbox start(Path folder, int kafkaPort, int postgresPort) throws IOException {
        int kafkaAt = Ports.claim(kafkaPort, "--kafka-port");
        int postgresAt = Ports.claim(postgresPort, "--postgres-port");
        PostgresServer postgres = PostgresServer.start(folder.resolve("postgres"), postgresAt);
        try {
            return new Sandbox(postgres, KafkaBroker.start(folder.resolve("kafka"), kafkaAt));
        } catch (IOException | RuntimeException e) {
            postgres.close();
            throw e;
        }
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
        try (postgres) {
            kafka.close();
        }
    }
}
