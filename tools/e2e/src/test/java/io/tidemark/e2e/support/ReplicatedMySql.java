package io.tidemark.e2e.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.common.jdbc.Sql;
import io.tidemark.sandbox.MySqlServer;
import io.tidemark.sandbox.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import org.apache.flink.util.IOUtils;

/** MySQL with GTIDs, whose replica starts as a clone and has a binary log of its own. */
final class ReplicatedMySql extends ReplicatedServer {
    private final Path folder;
    private volatile MySqlServer primary;
    private MySqlServer replica;
    private int serverId;

    ReplicatedMySql(Path folder) throws IOException, InterruptedException {
        super(DatabaseProduct.MYSQL, "jdbc:mysql://");
        assumeTrue(MySqlServer.isInstalled(), MySqlServer.HOW_TO_GET);
        this.folder = folder;
        primary = MySqlServer.start(newFolder(), optionsOfNextServer());
    }

    private Path newFolder() throws IOException {
        return Files.createDirectories(folder.resolve(Servers.freshName("mysql"))).toAbsolutePath();
    }

    private String[] optionsOfNextServer() {
        return new String[] {
            "--server-id=" + ++serverId,
            "--gtid-mode=ON",
            "--enforce-gtid-consistency=ON",
            "--plugin-load-add=mysql_clone.so",
            "--relay-log=relay",
            "--innodb-redo-log-capacity=16M",
            "--innodb-flush-log-at-trx-commit=2",
            "--sync-binlog=0",
            "--performance-schema=OFF"
        };
    }

    @Override
    public void addStandby() throws IOException, InterruptedException, SQLException {
        Path clone = newFolder();
        try (Connection admin = connectAsAdmin()) {
            Sql.execute(admin, "CLONE LOCAL DATA DIRECTORY = ?", clone.resolve("data").toString());
        }
        replica = MySqlServer.startOnClone(clone, optionsOfNextServer());
        try (Connection admin = replica.connect("mysql")) {
            Sql.execute(
                    admin,
                    "SET GLOBAL super_read_only = ON; CHANGE REPLICATION SOURCE TO SOURCE_HOST = ?,"
                            + " SOURCE_PORT = ?, SOURCE_USER = 'root', SOURCE_AUTO_POSITION = 1,"
                            + " GET_SOURCE_PUBLIC_KEY = 1; START REPLICA",
                    Sandbox.HOST,
                    primary.port());
        }
    }

    @Override
    public void awaitStandby() throws SQLException {
        try (Connection first = connectAsAdmin();
                Connection second = replica.connect("mysql")) {
            String executed = Sql.text(first, "SELECT @@gtid_executed").orElseThrow();
            Eventually.holds(
                    () ->
                            assertThat(
                                            Sql.text(
                                                    second,
                                                    "SELECT gtid_subtract(?, @@gtid_executed)",
                                                    executed))
                                    .as("what the replica lacks")
                                    .hasValue(""));
        }
    }

    @Override
    public void awaitSyncedSlot() {
        // A GTID holds on every server.
    }

    @Override
    public void stallStandby() throws SQLException {
        try (Connection admin = replica.connect("mysql")) {
            Sql.execute(admin, "STOP REPLICA");
        }
    }

    @Override
    public void failOver() throws SQLException {
        cutOffJobs();
        primary.close();
        primary = replica;
        replica = null;
        try (Connection admin = connectAsAdmin()) {
            Sql.execute(admin, "STOP REPLICA; RESET REPLICA ALL; SET GLOBAL read_only = OFF");
        }
    }

    @Override
    public void loseLog() throws SQLException {
        try (Connection admin = connectAsAdmin()) {
            Sql.execute(admin, "FLUSH BINARY LOGS");
            if (replica != null) {
                awaitStandby();
            }
            String newest = Sql.text(admin, "SHOW BINARY LOG STATUS").orElseThrow();
            // A file stays while a reader has it open.
            Eventually.holds(
                    () -> {
                        Sql.execute(admin, "PURGE BINARY LOGS TO ?", newest);
                        assertThat(Sql.text(admin, "SHOW BINARY LOGS")).hasValue(newest);
                    });
        }
    }

    @Override
    Connection connect(String database) throws SQLException {
        return primary.connect(database);
    }

    @Override
    Connection connectAsAdmin() throws SQLException {
        return connect("mysql");
    }

    @Override
    int primaryPort() {
        return primary.port();
    }

    @Override
    String standbyAddress() {
        return Sandbox.HOST + ":" + replica.port();
    }

    @Override
    void stopServers() throws Exception {
        IOUtils.closeAll(replica, primary);
    }
}
