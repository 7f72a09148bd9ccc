package io.tidemark.e2e.capture;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.e2e.support.CaptureJob;
import io.tidemark.e2e.support.Child;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Eventually;
import io.tidemark.e2e.support.TestDatabase;
import io.tidemark.e2e.support.TestTopic;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** The faults of polling, on both databases. Comparisons are off wherever they could hide one. */
@ParameterizedClass
@EnumSource(names = {"POSTGRESQL", "MYSQL"})
@Order(1)
class PollingIT {
    private static final String NO_COMPARISON = "compare-interval=0 s";

    @Parameter DatabaseProduct product;
    @TempDir Path folder;
    @AutoClose TestDatabase database;
    private CaptureJob capture;

    @BeforeEach
    void createTable() throws SQLException {
        database = TestDatabase.create(product);
        capture = new CaptureJob(folder);
        database.execute(
                "CREATE TABLE m (id int PRIMARY KEY, v text, changed %s, version int, flag int DEFAULT 1); CREATE INDEX by_time ON m (changed); CREATE INDEX by_version ON m (version)"
                        .formatted(database.pick("timestamp(0)", "datetime")));
    }

    private List<TestTopic> copyByEachCursor() {
        return List.of(
                capture.copy(
                        database, "m", "method=timestamp", "cursor-column=changed", NO_COMPARISON),
                capture.copy(database, "m", "method=id", "cursor-column=id"),
                capture.copy(
                        database, "m", "method=version", "cursor-column=version", NO_COMPARISON),
                capture.copy(database, "m", "method=trigger"));
    }

    private static String insert(int id) {
        return "INSERT INTO m (id, v, changed, version) VALUES (%1$d, 'v%1$d', now(), %1$d)"
                .formatted(id);
    }

    private static String insertMany(int from, int to, String changedAndVersion) {
        return IntStream.range(from, to)
                .mapToObj(id -> "(" + id + ", 'many', " + changedAndVersion + ")")
                .collect(joining(", ", "INSERT INTO m (id, v, changed, version) VALUES ", ""));
    }

    /** Outlasts the overlap of 1 s, since each row takes a checkpoint of 300 ms to arrive. */
    private void keepBusy(Cli job, int firstId) throws SQLException {
        for (int row = 0; row < 8; row++) {
            database.execute(insert(firstId + 2 * row));
            job.until(capture::assertCopies);
        }
    }

    @Test
    void slowCommitsAndLongRunsOfOneValueAreDeliveredOnce() throws Exception {
        copyByEachCursor();
        database.execute(insert(1));
        capture.catchUp();
        try (Connection slow = database.begin(insert(2));
                Connection failing = database.begin(insert(3))) {
            try (Cli job = capture.start()) {
                keepBusy(job, 10);
            }
            try (Cli job = capture.start()) {
                database.execute(insertMany(1_000, 4_000, "now(), 500"));
                job.until(capture::assertCopies);
                failing.rollback();
                slow.commit();
                job.until(capture::assertCopies);
            }
        }
    }

    @Test
    void aTransactionThatOutlastsTheSnapshotIsDelivered() throws Exception {
        capture.copy(database, "m", "method=id", "cursor-column=id");
        capture.copy(database, "m", "method=timestamp", "cursor-column=changed", NO_COMPARISON);
        database.execute(insert(5));
        try (Connection slow = database.begin(insert(2).replace("now()", "'2020-01-01'"));
                Cli job = capture.start()) {
            job.until(capture::assertCopies);
            slow.commit();
            job.until(capture::assertCopies);
        }
    }

    @Test
    void comparisonsFindWhatNoCursorSees() throws Exception {
        database.execute(insert(1) + "; " + insert(2) + "; " + insert(900));
        capture.copy(
                database,
                "m",
                "method=timestamp",
                "cursor-column=changed",
                "compare-interval=500 ms");
        capture.copy(
                database,
                "m",
                "method=version",
                "cursor-column=version",
                "compare-interval=500 ms");
        capture.copy(database, "m", "method=flag", "cursor-column=flag", "compare-interval=500 ms");
        capture.copy(database, "m", "method=trigger");
        TestTopic days = TestTopic.unborn();
        capture.append(
                """
                CREATE TABLE timed (id INT, changed TIMESTAMP(3), PRIMARY KEY (id) NOT ENFORCED) WITH (%s%s);
                CREATE STREAM s TRIGGER AT_ONCE INTO daily AS SELECT _wstart, count(*) FROM timed WHERE changed < TIMESTAMP '2021-01-01 00:00:00' INTERVAL(1d);
                CREATE TOPIC %s AS SELECT * FROM daily;
                """
                        .formatted(
                                database.options("capture", "m"),
                                CaptureJob.options(
                                        "method=timestamp",
                                        "cursor-column=changed",
                                        "compare-interval=500 ms"),
                                days.name()));
        try (Cli job = capture.start()) {
            job.until(capture::assertCopies);
            for (String change :
                    List.of(
                            "UPDATE m SET version = 2, v = 'first writer' WHERE id = 1",
                            "UPDATE m SET version = 2, v = 'second writer' WHERE id = 1",
                            insertMany(10, 13, "'2020-06-01 10:00:00', 1")
                                    + "; "
                                    + insertMany(20, 21, "NULL, NULL"),
                            "DELETE FROM m WHERE id IN (2, 10)")) {
                database.execute(change);
                job.until(capture::assertCopies);
            }
            job.until(() -> assertThat(days.table()).containsExactly("2020-06-01 00:00:00,2"));
            database.execute("TRUNCATE m; " + insert(7));
            job.until(capture::assertCopies);
        }
    }

    @Test
    void aFlagIsResetOnlyAfterACheckpointAndOnlyForTheImageThatWasRead() throws Exception {
        database.execute(
                insert(1)
                        + "; "
                        + insert(2).replace("now()", "'2020-01-01'")
                        + database.pick(
                                "", "; ALTER TABLE m MODIFY changed datetime ON UPDATE now()"));
        capture.copy(database, "m", "method=flag", "cursor-column=flag", NO_COMPARISON);
        capture.append("SELECT * FROM t0;");
        Path script = capture.save();
        try (Child job =
                Child.tidemark(
                        folder,
                        Map.of(),
                        "run",
                        script.toString(),
                        "--state",
                        capture.state().toString(),
                        "-D",
                        "execution.checkpointing.interval=1000h")) {
            for (String value : List.of("second", "third", "fourth")) {
                database.execute("UPDATE m SET v = '" + value + "' WHERE id = 1");
                Eventually.holds(() -> assertThat(job.out()).as(job.err()).contains(value));
            }
            job.kill();
        }
        assertThat(database.rows("SELECT flag FROM m")).containsExactly("1", "1");

        // The job reads the committed image, and comes to reset it while the next one is being
        // written.
        try (Connection writer = database.begin("UPDATE m SET v = 'last', flag = 1 WHERE id = 1");
                Cli job = capture.start()) {
            job.until(
                    () ->
                            assertThat(database.rows("SELECT id, flag FROM m"))
                                    .containsExactly("1,1", "2,0"));
            writer.commit();
            job.until(
                    () ->
                            assertThat(database.rows("SELECT id, flag FROM m"))
                                    .containsExactly("1,0", "2,0"));
            job.until(capture::assertCopies);
            assertThat(database.rows("SELECT id FROM m WHERE changed = '2020-01-01'"))
                    .as("a reset stamps no row")
                    .containsExactly("2");
        }
    }

    /** With few flags in a larger table, MySQL would merge two indexes, and then wait for locks. */
    @Test
    void aResetNeverWaitsForAWriter() throws Exception {
        database.execute(insertMany(1, 9_000, "now(), 1"));
        database.execute(
                "UPDATE m SET flag = 0 WHERE id % 300 <> 0; CREATE INDEX by_flag ON m (flag); "
                        + database.pick("ANALYZE m", "ANALYZE TABLE m"));
        capture.copy(database, "m", "method=flag", "cursor-column=flag", NO_COMPARISON);
        try (Connection writer = database.begin("UPDATE m SET v = 'new', flag = 1 WHERE id = 101");
                Cli job = capture.start()) {
            job.until(() -> assertThat(database.rows("SELECT id FROM m WHERE flag = 1")).isEmpty());
            writer.commit();
            job.until(capture::assertCopies);
        }
    }

    @Test
    void anIdlePollReadsNoRowsAndALostConnectionIsRetried() throws Exception {
        database.execute(insertMany(1, 3_000, "'2024-01-01', 1"));
        // Without it, PostgreSQL's planner looks at the newest row for each query.
        database.execute(database.pick("VACUUM ANALYZE m", "ANALYZE TABLE m"));
        int copies = copyByEachCursor().size();
        capture.catchUp();
        String rowsRead =
                database.pick(
                        "SELECT seq_tup_read + idx_tup_fetch FROM pg_stat_user_tables WHERE relname"
                                + " = 'm'",
                        "SELECT count FROM information_schema.innodb_metrics WHERE name ="
                                + " 'dml_reads'");
        String queries =
                database.pick(
                        "SELECT seq_scan + idx_scan FROM pg_stat_user_tables WHERE relname = 'm'",
                        "SELECT count FROM information_schema.innodb_metrics WHERE name ="
                                + " 'trx_nl_ro_commits'");
        database.execute(
                database.pick(
                        "SELECT 1",
                        "SET GLOBAL innodb_monitor_enable = 'module_dml'; SET GLOBAL"
                                + " innodb_monitor_enable = 'module_trx'"));
        try (Cli job = capture.start()) {
            // Counts arrive late in PostgreSQL, so any stretch of 30 queries without a row will do.
            long[] start = {-1, 0};
            job.until(
                    () -> {
                        if (database.number(rowsRead) != start[0]) {
                            start[0] = database.number(rowsRead);
                            start[1] = database.number(queries);
                        }
                        assertThat(database.number(queries)).isGreaterThan(start[1] + 30);
                        assertThat(database.number(rowsRead)).isEqualTo(start[0]);
                    });
            assertThat(job.err()).doesNotContain("has no index");

            // MySQL also counts the queries of the checks at the start, which are not retried.
            String sessions =
                    database.pick(
                            "SELECT count(*) FROM pg_stat_activity WHERE datname ="
                                    + " current_database()",
                            "SELECT count(*) FROM information_schema.processlist WHERE db ="
                                    + " database()");
            job.until(
                    () ->
                            assertThat(database.number(sessions))
                                    .as("ours, and one for each copy")
                                    .isGreaterThan(copies));
            database.cutOtherConnections();
            database.execute(insert(5_000));
            job.until(capture::assertCopies);
            assertThat(job.err()).contains("will try again").doesNotContain("restarts from");
        }
    }

    @Test
    void startupLatestLeavesOutWhatWasThere() throws Exception {
        database.execute(insert(1).replace("now()", "'2020-01-01'"));
        for (String method : List.of("log", "trigger", "timestamp")) {
            capture.copy(
                    database,
                    "m",
                    CaptureJob.ID_AND_V,
                    "SELECT id, v FROM m WHERE id > 1",
                    new String[] {
                        "method=" + method,
                        "cursor-column=changed",
                        "cursor-time-zone=-05:00",
                        "startup=latest",
                        "compare-interval=300 ms"
                    });
        }
        // The writers keep to the declared zone, or their stamps would lie in the future.
        String now =
                database.pick("(now() AT TIME ZONE 'UTC')", "utc_timestamp()")
                        + " - INTERVAL '5' HOUR";
        try (Cli job = capture.start()) {
            capture.awaitSnapshots(job);
            database.execute(insert(2).replace("now()", now));
            job.until(capture::assertCopies);
        }
        // It writes before the stored position, and commits after it.
        try (Connection slow = database.begin(insert(3).replace("now()", now))) {
            database.execute(insert(4).replace("now()", now));
            capture.catchUp();
            slow.commit();
        }
        database.execute("DELETE FROM m WHERE id = 2");
        capture.catchUp();
    }
}
