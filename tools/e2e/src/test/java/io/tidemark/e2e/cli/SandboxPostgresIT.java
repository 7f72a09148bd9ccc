package io.tidemark.e2e.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.jdbc.Sql;
import io.tidemark.sandbox.Ports;
import io.tidemark.sandbox.PostgresServer;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.postgresql.PGConnection;
import org.postgresql.replication.PGReplicationConnection;

/** The sandbox's own PostgreSQL server. */
class SandboxPostgresIT {
    @TempDir Path folder;

    @Test
    void itStartsAgainAfterAShutdownThatWaitedForASilentReaderOfItsLog() throws Exception {
        int port = Ports.free();
        PostgresServer server = PostgresServer.start(folder, port);
        String url = server.jdbcUrl("postgres");
        try (Connection writer = DriverManager.getConnection(url, "postgres", "");
                Connection reader =
                        DriverManager.getConnection(
                                url
                                        + "?replication=database&preferQueryMode=simple&assumeMinServerVersion=10&options=-c%20wal_sender_timeout=8s",
                                "postgres",
                                "")) {
            PGReplicationConnection log = reader.unwrap(PGConnection.class).getReplicationAPI();
            Sql.execute(writer, "CREATE TABLE t (id int); CREATE PUBLICATION p FOR ALL TABLES");
            log.createReplicationSlot()
                    .logical()
                    .withSlotName("silent")
                    .withOutputPlugin("pgoutput")
                    .make();
            log.replicationStream()
                    .logical()
                    .withSlotName("silent")
                    .withSlotOption("proto_version", 1)
                    .withSlotOption("publication_names", "p")
                    .start();
            Sql.execute(writer, "INSERT INTO t VALUES (1)");
            server.close();
            try (PostgresServer again = PostgresServer.start(folder, port);
                    Connection connection =
                            DriverManager.getConnection(
                                    again.jdbcUrl("postgres"), "postgres", "")) {
                assertThat(Sql.list(connection, "SELECT id FROM t", row -> row.getInt(1)))
                        .containsExactly(1);
            }
        }
    }
}
