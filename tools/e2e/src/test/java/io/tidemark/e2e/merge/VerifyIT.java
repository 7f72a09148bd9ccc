package io.tidemark.e2e.merge;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Eventually;
import io.tidemark.e2e.support.MergeScript;
import io.tidemark.e2e.support.Outcome;
import io.tidemark.e2e.support.TargetDatabase;
import io.tidemark.e2e.support.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * {@code verify}, on single jobs. {@code OperationsIT} has it on the whole pipeline, under load.
 */
class VerifyIT {
    private static final String ALL_TYPES =
            "id INT, s STRING, ok BOOLEAN, n BIGINT, f FLOAT, d DOUBLE, amount DECIMAL(20, 4),"
                + " `day` DATE, t TIME, ts TIMESTAMP(9), i TIMESTAMP_LTZ(3), whole"
                + " TIMESTAMP_LTZ(0), b BYTES, nested MAP<STRING, ARRAY<DOUBLE>>, PRIMARY KEY (id)"
                + " NOT ENFORCED";

    @TempDir Path folder;

    private static String insert(String row) {
        return "{'op':'c','after':" + row + "}";
    }

    @ParameterizedTest
    @EnumSource
    void itListsExactlyWhatWasChangedByHandWhateverTheTypesAndTheStrategy(DatabaseProduct product)
            throws Exception {
        try (TargetDatabase database = new TargetDatabase(product)) {
            MergeScript script = new MergeScript(folder, database, ALL_TYPES).intoEachStrategy();
            script.run(
                            insert(
                                    "{'id':1,'s':'北京 \\\\t\\'"
                                        + " ','ok':true,'n':9007199254740993,'f':1.2345678,'d':0.1,'amount':1.5,'day':'2025-03-01','t':'08:00:00','ts':'2025-03-01"
                                        + " 23:59:59.9999996','i':'2025-03-01"
                                        + " 08:00:00.5Z','whole':'2025-03-01"
                                        + " 08:00:00Z','b':'AP8K','nested':{'zz':[1.0,1e-7],'a':[]}}"),
                            insert("{'id':2,'s':'old','ok':false,'f':-1e20,'d':1e-300}"),
                            insert("{'id':2,'s':'new','ok':false,'f':-1e20,'d':1e-300}"),
                            insert("{'id':3,'s':''}"),
                            insert("{'id':4}"),
                            "{'op':'d','before':{'id':4}}")
                    .lines();

            Outcome untouched = script.verify();
            assertThat(untouched.faults()).isEmpty();
            assertThat(untouched.err())
                    .contains("latest: 3 equal", "versions: 3 equal", "not judged: 'updates'");

            database.execute(
                    database.pick(
                            "UPDATE latest SET s = 'edited' WHERE id = 2",
                            "UPDATE latest SET s = 'edited' WHERE id = 2",
                            "INSERT INTO latest (id, s, ok, f, d) VALUES (2, 'edited', 0, -1e20,"
                                    + " 1e-300)"),
                    database.pick(
                                    "DELETE FROM latest",
                                    "DELETE FROM latest",
                                    "ALTER TABLE latest DELETE")
                            + " WHERE id = 3",
                    "INSERT INTO latest (id) VALUES (5)");
            Eventually.holds(
                    () ->
                            assertThat(database.rows("SELECT id FROM " + database.merged("latest")))
                                    .containsExactly("1", "2", "5"));

            assertThat(script.verify().faults())
                    .satisfiesExactly(
                            fault ->
                                    assertThat(fault)
                                            .isEqualTo(
                                                    "latest different {id:2} {s:new} {s:edited}"),
                            fault -> assertThat(fault).startsWith("latest missing {id:3} {s:,"),
                            fault -> assertThat(fault).startsWith("latest extra {id:5} {s:null,"));
        }
    }

    @Test
    void itAllowsForRoundingColumnsAndVersionsAndCountsEqualEvents() throws Exception {
        try (TargetDatabase database = new TargetDatabase(DatabaseProduct.POSTGRESQL)) {
            database.execute(
                    "CREATE TABLE own (id int PRIMARY KEY, v int, d numeric(5, 1), code char(4), ts"
                            + " timestamp(0))");
            MergeScript script =
                    new MergeScript(
                                    folder,
                                    database,
                                    "id INT, v INT, d DOUBLE, code STRING, ts TIMESTAMP(3)")
                            .into("events")
                            .select(
                                    "* FROM m",
                                    "id INT, v INT, d DOUBLE, code STRING, ts TIMESTAMP(3), PRIMARY"
                                            + " KEY (id) NOT ENFORCED",
                                    "own",
                                    "version-column=v");
            script.run(
                            insert(
                                    "{'id':1,'v':3,'d':0.25,'code':'ab','ts':'2025-01-01"
                                            + " 00:00:00.5'}"),
                            insert("{'id':1,'v':1}"),
                            insert("{'id':1,'v':1}"))
                    .lines();
            database.execute(
                    "DELETE FROM events WHERE ctid = (SELECT min(ctid) FROM events WHERE v = 1)");

            assertThat(script.verify().faults())
                    .containsExactly("events missing {id:1,v:1,d:null,code:null,ts:null}");
        }
    }

    @Test
    void whatIsOpenExpiredOrIgnoredOnPurposeIsNoFault() throws Exception {
        try (TestDatabase database = TestDatabase.create()) {
            database.execute(
                    "CREATE TABLE r (id int PRIMARY KEY, ts timestamp, v int); ALTER TABLE r"
                        + " REPLICA IDENTITY FULL; INSERT INTO r SELECT m, timestamp '2025-01-01' +"
                        + " m * interval '1 min', 1 FROM generate_series(0, 9) m");
            StringBuilder script =
                    new StringBuilder(
                            "CREATE TABLE r (id INT, ts TIMESTAMP(3), v INT, PRIMARY KEY (id) NOT ENFORCED) WITH (%s);"
                                    .formatted(database.options("capture", "r")));
            Map.of(
                            "exact",
                            "",
                            "expiring",
                            "DELETE_MARK 3m",
                            "unchanging",
                            "IGNORE UPDATE 1",
                            "purged",
                            "IGNORE DELETE AFTER 3m")
                    .forEach(
                            (name, options) ->
                                    script.append(
                                            """
                                            CREATE TABLE %s (ts TIMESTAMP(3), total BIGINT, PRIMARY KEY (ts) NOT ENFORCED) WITH (%s);
                                            CREATE STREAM s_%1$s %3$s INTO %1$s AS SELECT _wstart, sum(v) FROM r INTERVAL(1m);
                                            """
                                                    .formatted(
                                                            name,
                                                            database.options("merge", name),
                                                            options)));
            try (Cli job = Cli.start(folder, script.toString())) {
                // Each table commits by itself, and verify does not wait for rows that it excuses.
                String counts =
                        "SELECT (SELECT count(*) FROM expiring), (SELECT count(*) FROM exact),"
                            + " (SELECT count(*) FROM unchanging), (SELECT count(*) FROM purged)";
                job.until(() -> assertThat(database.rows(counts)).containsExactly("9,10,10,10"));
                // Without its newest row, a recomputation closes one window less than the job has.
                database.execute(
                        "UPDATE r SET v = 2 WHERE id IN (1, 7); DELETE FROM r WHERE id IN (0, 9)");
                job.until(
                        () -> {
                            assertThat(database.rows(counts)).containsExactly("9,8,10,9");
                            assertThat(
                                            database.rows(
                                                    "SELECT total FROM expiring WHERE ts ="
                                                            + " '2025-01-01 00:07'"))
                                    .containsExactly("2");
                        });

                Outcome outcome = Cli.verify(folder, "--settle", "10 s", "--output", "jsonl");
                assertThat(outcome.faults()).isEmpty();
                assertThat(outcome.err())
                        .contains(
                                "exact: 8 equal",
                                "1 not judged: not closed yet",
                                "2 not judged: expired in stream 's_expiring'",
                                "4 not judged: IGNORE UPDATE 1",
                                "1 not judged: IGNORE DELETE AFTER");
            }
            database.execute(
                    "UPDATE expiring SET total = 0 WHERE ts = '2025-01-01 00:07'; INSERT INTO exact"
                            + " VALUES ('2030-01-01', 1)");

            Outcome outcome = Cli.verify(folder, "--settle", "1 s", "--output", "jsonl");
            assertThat(outcome.faults())
                    .containsExactlyInAnyOrder(
                            "expiring different {ts:2025-01-01 00:07:00} {total:2} {total:0}",
                            "exact extra {ts:2030-01-01 00:00:00} {total:1}");
            assertThat(outcome.err()).contains("2 differ, and may be in flight");
        }
    }

    @Test
    void aRowThatChangesBetweenTwoLooksIsInFlight() throws Exception {
        try (TargetDatabase database = new TargetDatabase(DatabaseProduct.POSTGRESQL)) {
            new MergeScript(folder, database, MergeScript.ID_AND_V)
                    .into("latest")
                    .run(insert("{'id':1,'v':'a'}"))
                    .lines();
            // Each read sees another value.
            database.execute(
                    "ALTER TABLE latest RENAME TO stored; CREATE VIEW latest AS SELECT id,"
                            + " CAST(clock_timestamp() AS text) AS v FROM stored");

            Outcome outcome = Cli.verify(folder, "--settle", "1 s");
            assertThat(outcome.lines()).isEmpty();
            assertThat(outcome.err())
                    .contains("1 not judged: in flight", "no row of latest could be judged");
        }
    }

    @Test
    void whatCannotBeVerifiedIsSaidAndNothingIsCreated() throws Exception {
        try (TargetDatabase database = new TargetDatabase(DatabaseProduct.POSTGRESQL)) {
            String target =
                    "CREATE TABLE t (id INT) WITH (" + database.options(database.url(), "t") + ");";
            String topic =
                    "CREATE TABLE s (id INT) WITH ('connector' = 'changelog', 'topic' = 's');";

            assertThat(verify(topic + "SELECT * FROM s;").error(2)).contains("no 'merge' table");
            assertThat(verify(target + "INSERT INTO t VALUES (1);").error(1))
                    .contains("job.sql:1:", "there is no table t");
            assertThat(
                            verify(
                                            target
                                                    + "CREATE TABLE g (id INT) WITH ('connector' ="
                                                    + " 'datagen'); INSERT INTO t SELECT * FROM g;")
                                    .error(2))
                    .contains("never ends");
            assertThat(
                            verify(
                                            target
                                                    + topic
                                                    + "INSERT INTO s SELECT id + 1 FROM s; INSERT"
                                                    + " INTO t SELECT * FROM s;")
                                    .error(2))
                    .contains("topic 's' is computed from itself");
            assertThat(Cli.verify(folder, "--settle", "soon").error(2))
                    .contains("--settle cannot be 'soon'");
            assertThat(database.tables()).isEmpty();
        }
    }

    private Outcome verify(String script) throws IOException {
        Files.writeString(folder.resolve("job.sql"), script);
        return Cli.verify(folder);
    }
}
