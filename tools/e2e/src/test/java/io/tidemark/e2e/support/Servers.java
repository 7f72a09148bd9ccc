package io.tidemark.e2e.support;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.tidemark.common.jdbc.Sql;
import io.tidemark.sandbox.ClickHouseServer;
import io.tidemark.sandbox.KafkaBroker;
import io.tidemark.sandbox.MySqlServer;
import io.tidemark.sandbox.Ports;
import io.tidemark.sandbox.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;

/** The servers that tests share. Each test takes databases and topics of its own. */
public final class Servers {
    /** The one user from whom PostgreSQL demands a password. */
    public static final String GUARDED_USER = "guarded";

    public static final String PASSWORD = "marker-5ecret";

    private static final AtomicInteger NAMES = new AtomicInteger();
    private static final ServerPool<Sandbox> SANDBOX =
            new ServerPool<>(
                    Servers::startSandbox, sandbox -> dropSlots(sandbox.connect("postgres")));
    private static final ServerPool<MySqlServer> MYSQL = new ServerPool<>(Servers::startMySql);
    private static final ServerPool<ClickHouseServer> CLICKHOUSE =
            new ServerPool<>(ClickHouseServer::start);

    private Servers() {}

    private static Sandbox startSandbox(Path folder) throws IOException, SQLException {
        Sandbox sandbox = Sandbox.start(folder, 0, 0);
        try {
            guard(sandbox, folder);
        } catch (IOException | SQLException e) {
            sandbox.close();
            throw e;
        }
        return sandbox;
    }

    /**
     * A slot's name holds for the whole server, and follows from the names of a job and a table.
     * Closes the connection.
     */
    static void dropSlots(Connection admin) throws SQLException {
        try (admin) {
            // Dropping fails while the server still serves a job that has just ended.
            Eventually.holds(
                    () ->
                            Sql.execute(
                                    admin,
                                    "SELECT pg_drop_replication_slot(slot_name) FROM"
                                            + " pg_replication_slots"));
        }
    }

    private static MySqlServer startMySql(Path folder) throws IOException, InterruptedException {
        return MySqlServer.start(
                folder,
                "--default-time-zone=+08:00",
                "--gtid-mode=ON",
                "--enforce-gtid-consistency=ON",
                "--max-connections=500",
                "--innodb-flush-log-at-trx-commit=2",
                "--sync-binlog=0",
                "--performance-schema=OFF");
    }

    /** Adds the {@link #GUARDED_USER} to a sandbox that runs in this folder. */
    static void guard(Sandbox sandbox, Path folder) throws IOException, SQLException {
        Path access = folder.resolve("postgres/pg_hba.conf");
        Files.writeString(
                access,
                "host all "
                        + GUARDED_USER
                        + " 127.0.0.1/32 scram-sha-256\n"
                        + Files.readString(access));
        try (Connection admin = sandbox.connect("postgres")) {
            Sql.execute(
                    admin,
                    "CREATE ROLE " + GUARDED_USER + " LOGIN SUPERUSER PASSWORD '" + PASSWORD + "'");
            Sql.execute(admin, "SELECT pg_reload_conf()");
        }
    }

    /**
     * A broker of its own that takes only the users root and job, with this password as JAAS writes
     * it.
     */
    public static KafkaBroker guardedKafka(Path folder, String password) throws IOException {
        return guardedKafka(folder, password, Map.of());
    }

    /** The same, with further settings. */
    public static KafkaBroker guardedKafka(Path folder, String password, Map<String, String> more)
            throws IOException {
        Map<String, String> settings = new HashMap<>(more);
        settings.putAll(
                Map.of(
                        "listener.security.protocol.map",
                        "PLAINTEXT:SASL_PLAINTEXT,CONTROLLER:PLAINTEXT",
                        "inter.broker.listener.name",
                        "PLAINTEXT",
                        "sasl.enabled.mechanisms",
                        "PLAIN",
                        "sasl.mechanism.inter.broker.protocol",
                        "PLAIN",
                        "listener.name.plaintext.plain.sasl.jaas.config",
                        "org.apache.kafka.common.security.plain.PlainLoginModule required username=root password=%s user_root=%1$s user_job=%1$s;"
                                .formatted(password)));
        return KafkaBroker.start(folder, Ports.free(), settings);
    }

    public static Sandbox sandbox() {
        return SANDBOX.get();
    }

    /** Its time zone is that of Shanghai, and GTIDs are on. */
    public static MySqlServer mysql() {
        assumeTrue(MySqlServer.isInstalled(), MySqlServer.HOW_TO_GET);
        return MYSQL.get();
    }

    public static ClickHouseServer clickHouse() {
        assumeTrue(ClickHouseServer.isInstalled(), ClickHouseServer.HOW_TO_GET);
        return CLICKHOUSE.get();
    }

    public static String kafka() {
        return sandbox().kafkaAddress();
    }

    public static String freshName(String prefix) {
        return prefix + "_" + NAMES.incrementAndGet();
    }
}
