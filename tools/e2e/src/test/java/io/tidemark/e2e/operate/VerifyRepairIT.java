package io.tidemark.e2e.operate;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Leftovers;
import io.tidemark.e2e.support.Outcome;
import io.tidemark.e2e.support.Servers;
import io.tidemark.e2e.support.TestDatabase;
import java.nio.file.Path;
import java.sql.SQLException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code verify --repair} on a local run. The tutorial's test repairs a stream's target. */
class VerifyRepairIT {
    private static final String DAMAGE =
            "DELETE FROM %1$s WHERE id = 1; UPDATE %1$s SET v = -1 WHERE id = 2; INSERT INTO %1$s"
                    + " (id, v) VALUES (99, 99)";

    @TempDir Path folder;
    private TestDatabase database;
    private Workshop pipeline;
    private String source;
    private String target;

    @BeforeEach
    void createTable() throws Exception {
        database = TestDatabase.create();
        database.execute(
                """
                CREATE TABLE t AS SELECT i id, timestamp '2025-01-01' + i * interval '1 day' ts, i % 3 v FROM generate_series(1, 9) i;
                ALTER TABLE t ADD PRIMARY KEY (id)
                """);
        pipeline = new Workshop(folder, Servers.kafka());
        source = Workshop.connect("src", "capture", database);
        target = Workshop.connect("dw", "merge", database);
    }

    @AfterEach
    void closeDatabase() throws SQLException {
        database.close();
    }

    private void assertEqual(String copy, String batch) throws SQLException {
        assertThat(database.rows(copy)).isNotEmpty().isEqualTo(database.rows(batch));
    }

    @Test
    void theJobsAheadAreStartedAgainOnlyIfTheWriterCannotMendItAlone() throws Exception {
        String topics = "CREATE DATABASE topics WITH ('connector' = 'changelog');";
        String topic = "topics." + Servers.freshName("between");
        pipeline.add(
                        "first",
                        source
                                + topics
                                + "CREATE TABLE src.t WITH ('method' = 'id', 'cursor-column' = 'id'); CREATE TABLE %s AS SELECT * FROM src.t;"
                                        .formatted(topic))
                .add(
                        "second",
                        target
                                + topics
                                + "CREATE TABLE dw.copy AS SELECT * FROM %s;".formatted(topic));
        try (Cli jobs = pipeline.run()) {
            database.execute(DAMAGE.formatted("copy"));
            Outcome byHand = pipeline.repair();
            assertThat(byHand.lines()).isEmpty();
            assertThat(byHand.err())
                    .contains(
                            "1 missing, 1 extra, 1 different",
                            "second: starts again with --resnapshot")
                    .doesNotContain("first:");
            assertEqual("SELECT id, v FROM copy", "SELECT id, v FROM t");

            // The method sees neither of these.
            database.execute("UPDATE t SET v = 7 WHERE id = 3; DELETE FROM t WHERE id = 4");
            Outcome missed =
                    pipeline.call(
                            "verify",
                            "--repair",
                            "--state",
                            pipeline.state(),
                            "--settle",
                            "3 s",
                            "-D",
                            "tidemark.stale-rows=delete");
            assertThat(missed.lines()).isEmpty();
            assertThat(missed.err()).contains("first: starts again with --resnapshot src.t");
            assertEqual("SELECT id, v FROM copy", "SELECT id, v FROM t");
            assertThat(jobs.stop().status()).isZero();
        }
    }

    @Test
    void behindFlinksOwnGroupByTheJobStartsWithoutStateAndLaterResumesFromItsNewOne()
            throws Exception {
        pipeline.add(
                "counts",
                source
                        + target
                        + "CREATE TABLE dw.counts AS SELECT v AS id, count(*) AS v FROM src.t GROUP"
                        + " BY v;");
        String batch = "SELECT v, count(*) FROM t GROUP BY 1";
        try (Cli job = pipeline.run()) {
            database.execute(DAMAGE.formatted("counts"));
            assertThat(pipeline.repair().lines()).isEmpty();
            assertThat(job.err()).contains("starts again without state");
            assertEqual("SELECT id, v FROM counts", batch);
        }
        database.execute("DELETE FROM t WHERE v = 1");
        try (Cli job = pipeline.run()) {
            assertThat(job.err()).contains("resuming from");
            assertEqual("SELECT id, v FROM counts", batch);
        }
    }

    @Test
    void aMirrorLoadsOnlyTheTableThatDiffersAgain() throws Exception {
        database.execute("CREATE TABLE other (id int PRIMARY KEY); INSERT INTO other VALUES (1)");
        pipeline.add(
                "mirror", source + target.replace(");", ", 'schema' = 'copy') AS DATABASE src;"));
        try (Cli job = pipeline.run()) {
            database.execute(DAMAGE.formatted("copy.t"));
            assertThat(pipeline.repair().lines()).isEmpty();
            assertThat(job.err()).contains("starts again with --resnapshot src.t,");
            assertEqual("SELECT * FROM copy.t", "SELECT * FROM t");
        }
        assertThat(pipeline.remove().lines()).isNotEmpty();
        assertThat(Leftovers.in(database)).isEmpty();
        assertEqual("SELECT * FROM copy.t", "SELECT * FROM t");
    }

    @Test
    void resultsThatWereKeptThroughAPurgeAreNotGivenUpForARepair() throws Exception {
        pipeline.add(
                "kept",
                source
                        + target
                        + "CREATE STREAM s IGNORE DELETE AFTER 3d INTO dw.days AS SELECT _wstart AS"
                        + " d, sum(v) AS v FROM src.t INTERVAL(1d);");
        try (Cli job = pipeline.run()) {
            job.until(() -> assertThat(database.number("SELECT count(*) FROM days")).isEqualTo(9));
            database.execute(
                    "DELETE FROM t WHERE id < 3; UPDATE days SET v = -1 WHERE d = '2025-01-09'");

            Outcome refused = pipeline.repair();

            assertThat(refused.faults()).singleElement().asString().startsWith("days different");
            assertThat(refused.err())
                    .contains("kept cannot mend dw.days", "tidemark.stale-rows=delete");
            assertThat(job.err()).doesNotContain("starts again");
            assertThat(database.number("SELECT count(*) FROM days")).isEqualTo(9);
        }
        assertThat(pipeline.repair().error(1)).contains("job 'kept' does not run: it is STOPPED");
    }

    @Test
    void rowsThatAnEarlierRunHasKeptAreDeletedOnlyIfThatIsAskedFor() throws Exception {
        String copies =
                "CREATE TABLE dw.copy AS SELECT * FROM src.t; CREATE DATABASE whole WITH ('connector' = 'merge', 'url' = '%s', %s, 'schema' = 'whole') AS DATABASE src;"
                        .formatted(database.url(), database.login());
        String script = source.replace(");", ", 'tables' = 't');") + target + copies;
        try (Cli job =
                new Workshop(folder, Servers.kafka())
                        .add("job", script.replace("'merge',", "'merge', 'deletes' = 'ignore',"))
                        .run()) {
            database.execute("DELETE FROM t WHERE id = 1; UPDATE t SET v = 7 WHERE id = 2");
            job.until(
                    () ->
                            assertThat(database.rows("SELECT v FROM whole.t WHERE id = 2"))
                                    .containsExactly("7"));
        }
        try (Cli job = pipeline.add("job", script).run()) {
            Outcome refused = pipeline.repair();
            assertThat(refused.faults()).hasSize(2).allMatch(fault -> fault.contains(" extra "));
            assertThat(job.err()).doesNotContain("starts again");

            assertThat(pipeline.repair("-D", "tidemark.stale-rows=delete").lines()).isEmpty();
            assertEqual("SELECT id FROM copy", "SELECT id FROM t");
            assertEqual("SELECT id FROM whole.t", "SELECT id FROM t");
        }
    }
}
