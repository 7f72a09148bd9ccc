package io.tidemark.e2e.support;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.common.jdbc.Sql;
import io.tidemark.sandbox.Sandbox;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import org.apache.flink.util.IOUtils;

/** PostgreSQL 18 with streaming replication, whose standby keeps a copy of each failover slot. */
final class ReplicatedPostgres extends ReplicatedServer {
    private final Path folder;
    private volatile InstalledPostgres primary;
    private InstalledPostgres standby;

    ReplicatedPostgres(Path folder) throws IOException {
        super(DatabaseProduct.POSTGRESQL, "jdbc:postgresql://");
        this.folder = folder;
        primary = InstalledPostgres.start(Postgres18.home(), newFolder());
    }

    private Path newFolder() {
        return folder.resolve(Servers.freshName("postgres"));
    }

    @Override
    public void addStandby() throws IOException {
        standby = primary.startStandby(newFolder());
    }

    @Override
    public void awaitStandby() throws SQLException {
        try (Connection first = connectAsAdmin();
                Connection second = standby.connect("postgres")) {
            String end = Sql.text(first, "SELECT pg_current_wal_flush_lsn()").orElseThrow();
            await(second, "SELECT pg_last_wal_replay_lsn() >= '" + end + "'");
        }
    }

    @Override
    public void awaitSyncedSlot() throws SQLException {
        try (Connection first = connectAsAdmin();
                Connection second = standby.connect("postgres")) {
            Eventually.holds(
                    () -> {
                        // These hasten what the servers do every 15 s and every 30 s.
                        Sql.execute(first, "SELECT pg_log_standby_snapshot()");
                        Sql.execute(second, "SELECT pg_reload_conf()");
                        assertThat(
                                        Sql.texts(
                                                second,
                                                "SELECT slot_name FROM pg_replication_slots WHERE"
                                                        + " synced AND NOT temporary AND"
                                                        + " invalidation_reason IS NULL"))
                                .as("the standby's synced slots")
                                .isNotEmpty();
                    });
        }
    }

    @Override
    public void stallStandby() throws SQLException {
        try (Connection admin = standby.connect("postgres")) {
            Sql.execute(admin, "ALTER SYSTEM SET primary_conninfo = ''");
            Sql.execute(admin, "SELECT pg_reload_conf()");
            await(admin, "SELECT count(*) = 0 FROM pg_stat_wal_receiver");
        }
    }

    @Override
    public void failOver() throws IOException, SQLException {
        cutOffJobs();
        primary.close();
        primary = standby;
        standby = null;
        try (Connection admin = connectAsAdmin()) {
            assertThat(Sql.holds(admin, "SELECT pg_promote()")).isTrue();
        }
    }

    @Override
    public void loseLog() throws SQLException {
        try (Connection admin = connectAsAdmin()) {
            // Dropping fails until the server has noticed that the slot's reader is gone.
            Eventually.holds(
                    () ->
                            Sql.execute(
                                    admin,
                                    "SELECT pg_drop_replication_slot(slot_name) FROM"
                                            + " pg_replication_slots WHERE slot_type = 'logical'"));
        }
    }

    private static void await(Connection connection, String query) {
        Eventually.holds(() -> assertThat(Sql.holds(connection, query)).as(query).isTrue());
    }

    @Override
    Connection connect(String database) throws SQLException {
        return primary.connect(database);
    }

    @Override
    Connection connectAsAdmin() throws SQLException {
        return connect("postgres");
    }

    @Override
    int primaryPort() {
        return primary.port();
    }

    @Override
    String standbyAddress() {
        return Sandbox.HOST + ":" + standby.port();
    }

    @Override
    void stopServers() throws Exception {
        IOUtils.closeAll(standby, primary);
    }
}
