package io.tidemark.e2e.stored;

import static io.tidemark.e2e.support.StoredJob.changes;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.common.metrics.CaptureMetrics;
import io.tidemark.common.runtime.ResourceNames;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.MetricProbe;
import io.tidemark.e2e.support.Project;
import io.tidemark.e2e.support.StoredJob;
import io.tidemark.e2e.support.StoredSavepoint;
import io.tidemark.e2e.support.TestDatabase;
import io.tidemark.sandbox.Ports;
import io.tidemark.sandbox.PostgresServer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.ResourceLock;

/**
 * The stored positions in a database's log, each on a new server whose log has not come that far.
 */
@ResourceLock(MetricProbe.LOCK)
class StoredFollowersIT {
    private static final Path SAMPLES = Project.HOME.resolve("tools/e2e/src/test/resources/stored");
    private static final String SYSTEM = "<PostgreSQL-system>";
    private static final String SERVER = "<the-server_uuid-of-the-MySQL-here.>";

    @TempDir Path folder;

    /** The first release has written this sample, with these rows, behind the LSN 0/4000000. */
    @Test
    void aSlotForEachTableGivesWayToASharedOneAndNoChangeIsLost() throws Exception {
        StoredJob stored = new StoredJob(SAMPLES.resolve("capture-v1"), "wal", folder);
        try (PostgresServer server =
                        PostgresServer.start(folder.resolve("postgres"), Ports.free());
                TestDatabase database = new TestDatabase(server, "stored")) {
            for (String table : List.of("orders", "items")) {
                database.execute(
                        "CREATE TABLE %1$s (id int PRIMARY KEY, v int); INSERT INTO %1$s VALUES (1, 1), (2, 1)"
                                .formatted(table));
                StoredSavepoint.recreateSlot(ResourceNames.of("wal", table), table, database);
            }
            StoredSavepoint.moveLogPast("0/8000000", database);
            // The sample has sent this transaction's changes, and has not seen its end.
            database.execute("INSERT INTO orders VALUES (3, 1); INSERT INTO items VALUES (3, 1)");
            // Only the old slots have the steps in between, which no scan could find.
            database.execute(
                    "UPDATE orders SET v = 2 WHERE id = 1; DELETE FROM items WHERE id = 1");
            database.execute(
                    "UPDATE orders SET v = 3 WHERE id = 1; INSERT INTO items VALUES (4, 1)");
            database.execute("DELETE FROM orders WHERE id = 2; DELETE FROM items WHERE id = 4");

            try (Cli job = stored.resume("URL=" + database.url(), "-D", MetricProbe.SETTING)) {
                String shared = ResourceNames.of("wal", "", "stored");
                String slots = "SELECT slot_name FROM pg_replication_slots";
                job.until(() -> assertThat(database.rows(slots)).contains(shared));
                database.execute(
                        "INSERT INTO orders VALUES (5, 1); UPDATE items SET v = 2 WHERE id = 2");
                job.until(() -> assertThat(database.rows(slots)).containsExactly(shared));
                job.until(
                        () ->
                                assertThat(database.rows("SELECT pubname FROM pg_publication"))
                                        .containsExactly(shared));
                database.execute(
                        "DELETE FROM orders WHERE id = 3; INSERT INTO items VALUES (6, 1)");

                job.until(
                        () ->
                                assertThat(changes(job))
                                        .filteredOn(line -> line.contains("orders"))
                                        .containsExactly(
                                                "-U,orders,1,1",
                                                "+U,orders,1,2",
                                                "-U,orders,1,2",
                                                "+U,orders,1,3",
                                                "-D,orders,2,1",
                                                "+I,orders,5,1",
                                                "-D,orders,3,1"));
                job.until(
                        () ->
                                assertThat(changes(job))
                                        .filteredOn(line -> line.contains("items"))
                                        .containsExactly(
                                                "-D,items,1,1",
                                                "+I,items,4,1",
                                                "-D,items,4,1",
                                                "-U,items,2,1",
                                                "+U,items,2,2",
                                                "+I,items,6,1"));
                // That release kept no digests, so an audit shows that the move has noted the rows.
                for (String table : List.of("orders", "items")) {
                    job.until(
                            () ->
                                    assertThat(MetricProbe.sum(table, CaptureMetrics.AUDITS))
                                            .isPositive());
                    assertThat(MetricProbe.sum(table, CaptureMetrics.MENDED)).isZero();
                }
            }
        }
    }

    /**
     * The servers pass for the sample's, and have lost its logs. A missing sample is written first.
     */
    @Test
    void storedDigestsLetAScanSendOnlyWhatHasChanged() throws Exception {
        StoredJob stored = new StoredJob(SAMPLES.resolve("capture-v2"), "followers", folder);
        try (PostgresServer server =
                        PostgresServer.start(folder.resolve("postgres"), Ports.free());
                TestDatabase postgres = new TestDatabase(server, "stored");
                TestDatabase mySql =
                        TestDatabase.create(DatabaseProduct.MYSQL, "stored_followers")) {
            List<TestDatabase> both = List.of(postgres, mySql);
            for (TestDatabase database : both) {
                database.execute(
                        "CREATE TABLE m (id int PRIMARY KEY, v int, changed timestamp DEFAULT"
                                + " '2025-01-01'); INSERT INTO m (id, v) VALUES (1, 1), (2, 1), (3,"
                                + " 1)");
            }
            String system =
                    postgres.rows("SELECT system_identifier FROM pg_control_system()").get(0);
            String uuid = mySql.rows("SELECT @@server_uuid").get(0);
            String[] more = {"-D", "MYSQL_URL=" + mySql.url(), "-D", MetricProbe.SETTING};
            if (stored.isMissing()) {
                try (Cli job = stored.start("URL=" + postgres.url(), more)) {
                    job.until(() -> assertThat(changes(job)).hasSize(9));
                    job.until(
                            () ->
                                    assertThat(MetricProbe.sum("by_cursor", CaptureMetrics.AUDITS))
                                            .isPositive());
                }
                String file = mySql.rows("SHOW BINARY LOG STATUS").get(0).split(",", -1)[0];
                stored.keep(
                        Map.of(system, SYSTEM, uuid, SERVER, file, file.replaceAll("\\d", "9")));
            }

            for (TestDatabase database : both) {
                database.execute("DELETE FROM m WHERE id = 2; UPDATE m SET v = 2 WHERE id = 3");
            }
            try (Cli job =
                    stored.resume(
                            Map.of(SYSTEM, system, SERVER, uuid), "URL=" + postgres.url(), more)) {
                for (String method : List.of("wal", "cursor", "binlog")) {
                    job.until(
                            () ->
                                    assertThat(changes(job))
                                            .filteredOn(line -> line.contains(method))
                                            .containsExactlyInAnyOrder(
                                                    "-D," + method + ",2,1",
                                                    "-U," + method + ",3,1",
                                                    "+U," + method + ",3,2"));
                }
                // Counted ahead of the key index, which would hide a row that was sent again.
                job.until(
                        () ->
                                assertThat(List.of("by_wal", "by_binlog"))
                                        .allSatisfy(
                                                table ->
                                                        assertThat(
                                                                        MetricProbe.sum(
                                                                                table,
                                                                                CaptureMetrics
                                                                                        .MENDED))
                                                                .isEqualTo(2)));
            }
        }
    }
}
