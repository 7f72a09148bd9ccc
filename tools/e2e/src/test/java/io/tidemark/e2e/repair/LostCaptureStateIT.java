package io.tidemark.e2e.repair;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.e2e.support.CaptureJob;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.ReplicatedServer;
import io.tidemark.e2e.support.TestDatabase;
import io.tidemark.e2e.support.TestTopic;
import io.tidemark.ingest.IngestJob;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A job that captures a table into a topic, a copy and hourly sums, and loses its state. */
class LostCaptureStateIT {
    private static final String COLUMNS = "id INT PRIMARY KEY NOT ENFORCED, ts TIMESTAMP(3), v INT";

    @TempDir Path folder;
    @AutoClose TestDatabase target;
    private CaptureJob capture;
    private final TestTopic topic = TestTopic.unborn();

    @BeforeEach
    void createTarget() throws SQLException {
        target = TestDatabase.create();
        capture = new CaptureJob(folder);
    }

    private static void create(TestDatabase source, String ending) throws SQLException {
        source.execute(
                "CREATE TABLE m (id int PRIMARY KEY, ts %s, v int) %s"
                        .formatted(source.pick("timestamp", "datetime"), ending));
    }

    /** Each row lies in the hour of its id. */
    private static void insert(TestDatabase source, int... ids) throws SQLException {
        for (int id : ids) {
            source.execute(
                    "INSERT INTO m VALUES (%d, '2025-01-01 0%1$d:00:00', %1$d0)".formatted(id));
        }
    }

    private void declare(TestDatabase source) {
        capture.append(
                """
                CREATE TABLE m (%s) WITH (%s);
                CREATE TABLE latest (%1$s) WITH (%s);
                CREATE TABLE hours (ts TIMESTAMP(3) PRIMARY KEY NOT ENFORCED, v BIGINT) WITH (%s);
                INSERT INTO latest SELECT * FROM m;
                CREATE STREAM sums TRIGGER AT_ONCE INTO hours AS SELECT _wstart, sum(v) FROM m INTERVAL(1h);
                CREATE TOPIC %s AS SELECT id, v FROM m;
                """
                        .formatted(
                                COLUMNS,
                                source.options("capture", "m"),
                                target.options("merge", "latest"),
                                target.options("merge", "hours"),
                                topic.name()));
    }

    private void assertOutputs(List<String> rows) throws Exception {
        assertThat(topic.table()).isEqualTo(rows);
        assertThat(target.rows("SELECT id, v FROM latest")).isEqualTo(rows);
        assertThat(target.rows("SELECT extract(hour FROM ts), v FROM hours")).isEqualTo(rows);
    }

    private static List<String> rowsOf(TestDatabase source) throws SQLException {
        return source.rows("SELECT id, v FROM m");
    }

    /** Runs the job until its outputs have these rows, and deletes its state. */
    private void runAndForget(List<String> rows, String... more) throws IOException {
        try (Cli job = capture.start(more)) {
            job.until(() -> assertOutputs(rows));
        }
        FileUtils.deleteDirectory(capture.state().toFile());
    }

    private static String[] advice(String error, String choice) {
        assertThat(error).contains("-D tidemark.stale-rows=" + choice);
        return new String[] {"-D", "tidemark.stale-rows=" + choice};
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MYSQL"})
    void rowsThatAreGoneAreDeletedButNotForAnotherDatabase(DatabaseProduct product)
            throws Exception {
        try (TestDatabase source = TestDatabase.create(product);
                TestDatabase other = TestDatabase.create(product)) {
            create(source, "");
            create(other, "");
            insert(source, 1, 2, 3);
            declare(source);
            runAndForget(rowsOf(source));
            source.execute("DELETE FROM m WHERE id = 1; UPDATE m SET v = 0 WHERE id = 2");
            runAndForget(rowsOf(source));
            assertThat(topic.read())
                    .filteredOn(message -> message.key().equals("{\"id\":3}"))
                    .hasSize(1);

            Cli.call("capture", "remove", capture.save().toString()).lines();
            capture.replace(source.url(), other.url());
            String refusal = capture.refusal();
            assertThat(refusal).contains("from another database", "none was deleted");
            assertOutputs(rowsOf(source));
            insert(other, 4);
            runAndForget(rowsOf(other), advice(refusal, "delete"));
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MYSQL"})
    void theRowsOfADroppedPartitionStopTheJobUntilItIsToldToKeepThem(DatabaseProduct product)
            throws Exception {
        try (TestDatabase source = TestDatabase.create(product)) {
            create(
                    source,
                    "PARTITION BY RANGE (id)"
                            + source.pick(
                                    "; CREATE TABLE low PARTITION OF m FOR VALUES FROM (0) TO (2);"
                                        + " CREATE TABLE high PARTITION OF m FOR VALUES FROM (2) TO"
                                        + " (9)",
                                    " (PARTITION low VALUES LESS THAN (2), PARTITION high VALUES"
                                            + " LESS THAN (9))"));
            insert(source, 1, 2);
            declare(source);
            runAndForget(rowsOf(source));
            source.execute(source.pick("DROP TABLE low", "ALTER TABLE m DROP PARTITION low"));

            String refusal = capture.refusal();
            assertThat(refusal).contains("kept by a dropped partition of table 'm'");
            insert(source, 3);
            runAndForget(List.of("1,10", "2,20", "3,30"), advice(refusal, "keep"));
        }
    }

    @Test
    void whatAMethodWithoutDeletesHasArchivedStaysAndAnEmptyTargetTakesAnyDatabase()
            throws Exception {
        try (TestDatabase source = TestDatabase.create();
                TestDatabase other = TestDatabase.create()) {
            create(source, "");
            create(other, "");
            insert(source, 1, 2);
            capture.append(
                    "CREATE TABLE m (%s) WITH (%s%s); CREATE TABLE latest (%1$s) WITH (%s); INSERT INTO latest SELECT * FROM m;"
                            .formatted(
                                    COLUMNS,
                                    source.options("capture", "m"),
                                    CaptureJob.options("method=id", "cursor-column=id"),
                                    target.options("merge", "latest")));
            try (Cli job = capture.start()) {
                job.until(() -> assertThat(target.rows("SELECT id FROM latest")).hasSize(2));
            }
            FileUtils.deleteDirectory(capture.state().toFile());
            source.execute("DELETE FROM m WHERE id = 1");
            assertThat(capture.refusal()).contains("method 'id'", "none was deleted");
            assertThat(target.rows("SELECT id FROM latest")).hasSize(2);

            FileUtils.deleteDirectory(capture.state().toFile());
            target.execute("TRUNCATE latest");
            insert(other, 3);
            capture.replace(source.url(), other.url());
            try (Cli job = capture.start()) {
                job.until(
                        () ->
                                assertThat(target.rows("SELECT id FROM latest"))
                                        .containsExactly("3"));
            }
        }
    }

    @Test
    void rowsThatAPolicyHidesAreNotDeleted() throws Exception {
        try (TestDatabase source = TestDatabase.create()) {
            create(source, "");
            insert(source, 1, 2, 3);
            String user = source.createUser();
            source.execute(
                    "ALTER ROLE %s REPLICATION; GRANT CREATE ON DATABASE %s TO %1$s; ALTER TABLE m OWNER TO %1$s"
                            .formatted(user, source.name()));
            declare(source);
            capture.replace(
                    source.options("capture", "m"),
                    source.options("capture", "m")
                            .replace(source.login(), TestDatabase.loginAs(user)));
            List<String> before = rowsOf(source);
            runAndForget(before);
            source.execute(
                    "DELETE FROM m WHERE id = 1; ALTER TABLE m ENABLE ROW LEVEL SECURITY, FORCE ROW"
                            + " LEVEL SECURITY; CREATE POLICY few ON m USING (id < 3)");

            String refusal = capture.refusal();
            assertOutputs(before);
            source.execute(refusal.replaceFirst(".*may hide rows.* Run ", ""));
            runAndForget(rowsOf(source));
        }
    }

    @Test
    void aJobJarThatLoadsASnapshotAgainDeletesTheRowsThatAreGone() throws Exception {
        try (TestDatabase source = TestDatabase.create()) {
            create(source, "");
            insert(source, 1, 2);
            capture.append(
                    """
                    CREATE TABLE m (%s) WITH (%s, 'startup' = 'snapshot');
                    CREATE TABLE latest (%1$s) WITH (%s);
                    INSERT INTO latest SELECT * FROM m;
                    """
                            .formatted(
                                    COLUMNS,
                                    source.options("capture", "m"),
                                    target.options("merge", "latest")));
            String[] arguments = {
                capture.save().toString(),
                "-Dtidemark.rejects.path=" + folder.resolve("rejects"),
                "-Dexecution.checkpointing.interval=300ms",
                "-Dparallelism.default=1"
            };
            IngestJob.main(arguments);
            assertThat(target.rows("SELECT id FROM latest")).containsExactly("1", "2");
            source.execute("DELETE FROM m WHERE id = 1");

            IngestJob.main(arguments);

            assertThat(target.rows("SELECT id FROM latest")).containsExactly("2");
        }
    }

    @Test
    void aReplicaThatHasTakenOverCountsAsTheSameDatabase() throws Exception {
        try (ReplicatedServer server = ReplicatedServer.start(DatabaseProduct.MYSQL, folder);
                TestDatabase source = server.createDatabase()) {
            create(source, "");
            insert(source, 1, 2);
            declare(source);
            server.addStandby();
            runAndForget(rowsOf(source));
            server.awaitStandby();
            server.failOver();
            source.reconnect();
            server.reopen();
            source.execute("DELETE FROM m WHERE id = 1");

            runAndForget(rowsOf(source));
        }
    }
}
