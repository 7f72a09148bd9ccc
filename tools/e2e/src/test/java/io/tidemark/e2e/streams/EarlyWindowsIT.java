package io.tidemark.e2e.streams;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Eventually;
import io.tidemark.e2e.support.Outcome;
import io.tidemark.e2e.support.TestDatabase;
import io.tidemark.e2e.support.TestTopic;
import io.tidemark.e2e.support.TopicWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Windows that must show although the watermark has not closed them, and rows that must not expire.
 */
class EarlyWindowsIT {
    private static final String COLUMNS =
            "(id INT, meter INT, ts TIMESTAMP(3), PRIMARY KEY (id) NOT ENFORCED)";

    /** The idle timeout also caps the silence after which a table is at rest. */
    private static final String SOON_AT_REST = "SET 'tidemark.idle-timeout' = '1 s';";

    private static final String TEN_MINUTES = "date_bin('10 min', ts, '1970-01-01')";
    private static final long MINUTE_MS = 60_000;

    /** A stream into the table of its name, and the query that gives that table's rows. */
    private record Case(String name, String options, String select, String batch) {
        static Case of(String name, String window, String batch) {
            return new Case(name, "", "count(*) n FROM r PARTITION BY meter " + window, batch);
        }

        String script(TestDatabase database) {
            return """
            CREATE TABLE %1$s (ws TIMESTAMP(3), n BIGINT, meter INT, PRIMARY KEY (meter, ws) NOT ENFORCED) WITH (%2$s);
            CREATE STREAM s_%1$s %3$s INTO %1$s AS SELECT _wstart, %4$s;
            """
                    .formatted(name, database.options("merge", name), options, select);
        }

        void assertEqualsBatch(TestDatabase database) throws SQLException {
            assertThat(database.rows("SELECT ws, n, meter FROM " + name))
                    .as(name)
                    .isEqualTo(database.rows(batch));
        }
    }

    private static final String BY_TEN_MINUTES =
            "SELECT " + TEN_MINUTES + ", count(*), meter FROM r %s GROUP BY 1, 3";
    private static final String BY_RUN = "SELECT min(ts), count(*), meter FROM r GROUP BY meter";
    private static final String CLOSED_ONLY =
            BY_TEN_MINUTES.formatted("WHERE ts < (SELECT max(" + TEN_MINUTES + ") FROM r)");
    private static final List<Case> CASES =
            List.of(
                    Case.of("tumbling", "INTERVAL(10m)", BY_TEN_MINUTES.formatted("")),
                    Case.of(
                            "sliding",
                            "INTERVAL(20m) SLIDING(10m)",
                            "SELECT "
                                    + TEN_MINUTES
                                    + " - back * interval '10 min', count(*), meter FROM r,"
                                    + " generate_series(0, 1) back GROUP BY 1, 3"),
                    Case.of("sessions", "SESSION(ts, 5m)", BY_RUN),
                    Case.of("states", "STATE_WINDOW(id / 25)", BY_RUN + ", id / 25"),
                    Case.of(
                            "events",
                            "EVENT_WINDOW START WITH MOD(id, 10) < 2 END WITH MOD(id, 10) > 7",
                            BY_RUN + ", id / 10"),
                    Case.of("counts", "COUNT_WINDOW(7)", BY_RUN + ", id / 14"),
                    new Case(
                            "hours",
                            "",
                            "sum(n) FROM s_tumbling PARTITION BY meter INTERVAL(1h)",
                            "SELECT date_trunc('hour', ts), count(*), meter FROM r GROUP BY 1, 3"),
                    new Case(
                            "closed",
                            "TRIGGER WINDOW_CLOSE",
                            "count(*) n FROM r PARTITION BY meter INTERVAL(10m)",
                            CLOSED_ONLY),
                    new Case(
                            "finals",
                            "IGNORE EXPIRED 1",
                            "count(*) FROM r PARTITION BY meter INTERVAL(10m)",
                            CLOSED_ONLY),
                    new Case(
                            "days_of_closed",
                            "",
                            "sum(n) FROM s_closed PARTITION BY meter INTERVAL(1d)",
                            "SELECT FROM r WHERE false"));

    @TempDir Path folder;

    private int lastId;

    /** An hour of rows, one a minute, from two meters in turn. */
    private static TestDatabase withAnHour() throws SQLException {
        TestDatabase database = TestDatabase.create();
        database.execute(
                "CREATE TABLE r (id int PRIMARY KEY, meter int, ts timestamp); ALTER TABLE r"
                        + " REPLICA IDENTITY FULL");
        addRows(database, 0, 59);
        return database;
    }

    private static void addRows(TestDatabase database, int fromId, int toId) throws SQLException {
        database.execute(
                "INSERT INTO r SELECT id, id %% 2, timestamp '2025-01-01' + id * interval '1 min' FROM generate_series(%d, %d) id"
                        .formatted(fromId, toId));
    }

    private static String table(String name, String options) {
        return "CREATE TABLE %s %s WITH (%s);".formatted(name, COLUMNS, options);
    }

    private Cli start(String name, String script) throws IOException {
        return Cli.start(
                folder.resolve(name),
                "SET 'tidemark.name' = '%s'; %s".formatted(name, script),
                "--output",
                "csv",
                "--state",
                folder.resolve(name).resolve("state").toString());
    }

    private String row(int meter, long timeMs) {
        return "{'id':%d,'meter':%d,'ts':%d}".formatted(++lastId, meter, timeMs);
    }

    @Test
    void aTableAtRestShowsEveryKindOfWindowUnlessTheStreamAsksForClosedOnes() throws Exception {
        try (TestDatabase database = withAnHour()) {
            StringBuilder script =
                    new StringBuilder(SOON_AT_REST + table("r", database.options("capture", "r")));
            CASES.forEach(each -> script.append(each.script(database)));
            try (Cli job = start("all", script.toString())) {
                awaitCases(job, database, CASES);

                // Were the watermark at the wall clock, these would have expired.
                addRows(database, 60, 79);
                awaitCases(job, database, CASES);
                assertThat(job.stop().err()).contains("stopped with savepoint");
            }
            assertThat(Cli.rejects(folder)).isEmpty();

            database.execute("DELETE FROM hours WHERE ws = '2025-01-01 01:00' AND meter = 0");
            assertThat(Cli.verify(folder.resolve("all")).faults())
                    .containsExactly("hours missing {meter:0,ws:2025-01-01 01:00:00} {n:10}");
        }
    }

    private static void awaitCases(Cli job, TestDatabase database, List<Case> cases) {
        job.until(
                () -> {
                    for (Case each : cases) {
                        each.assertEqualsBatch(database);
                    }
                });
    }

    @Test
    void aTableAtRestShowsItsWindowsBehindTheWatermarkJobAndVerifyAgrees() throws Exception {
        TestTopic ordered = TestTopic.unborn().create(3);
        List<Case> cases = List.of(CASES.get(0), CASES.get(2));
        try (TestDatabase database = withAnHour()) {
            String sorting =
                    SOON_AT_REST
                            + table("source", database.options("capture", "r"))
                            + table("r", ordered.options())
                            + "CREATE STREAM s WATERMARK 15m INTO r AS SELECT * FROM source;";
            String windows =
                    "SET 'parallelism.default' = '2';"
                            + table("r", ordered.options())
                            + cases.get(0).script(database);
            try (Cli first = start("sorting", sorting)) {
                try (Cli second = start("windows", windows)) {
                    awaitCases(second, database, cases.subList(0, 1));
                    addRows(database, 60, 79);
                    awaitCases(second, database, cases.subList(0, 1));
                }
                assertThat(first.stop().err()).contains("stopped with savepoint");
            }
            // No marker follows now, so the job must remember that the topic's writer rests.
            try (Cli second = start("windows", windows + cases.get(1).script(database))) {
                awaitCases(second, database, cases);
            }

            database.execute("DELETE FROM tumbling WHERE ws = '2025-01-01 01:10' AND meter = 1");
            Outcome outcome =
                    Cli.call(
                            "verify",
                            folder.resolve("sorting/job.sql").toString(),
                            folder.resolve("windows/job.sql").toString(),
                            "--settle",
                            "0",
                            "--output",
                            "jsonl");
            assertThat(outcome.faults())
                    .containsExactly("tumbling missing {meter:1,ws:2025-01-01 01:10:00} {n:5}");
            assertThat(outcome.err()).contains("tumbling: 15 equal").doesNotContain("not judged");
        }
    }

    @Test
    void verifyTakesMissingWindowsForInFlightWhileAnyPartitionMoves() throws Exception {
        TestTopic readings = TestTopic.unborn().create(2);
        try (TestDatabase database = TestDatabase.create();
                TopicWriter writer = TopicWriter.to(readings)) {
            database.execute(
                    "CREATE TABLE tumbling (ws timestamp, n bigint, meter int, PRIMARY KEY (meter,"
                            + " ws))");
            writer.send(0, row(1, 0)).send(1, row(1, 0));
            Path script =
                    Files.writeString(
                            folder.resolve("job.sql"),
                            table("r", readings.options()) + CASES.get(0).script(database));

            try (Cli verify =
                    Cli.begin(
                            "verify", script.toString(), "--settle", "1 s", "--output", "jsonl")) {
                // Partition 1 stands still, and so does the window that is missing.
                Eventually.holds(
                        () -> {
                            writer.send(0, row(2, ++lastId));
                            assertThat(verify.err()).contains("tumbling: ");
                        });

                assertThat(verify.outcome().faults()).isEmpty();
                assertThat(verify.err()).contains("2 not judged: in flight");
            }
        }
    }

    @Test
    void aDeadMeterHoldsUpOnlyTheRollUpWhoseWindowsAreFinal() throws Exception {
        TestTopic readings = TestTopic.unborn().create(1);
        TestTopic pairs = TestTopic.unborn().create(2);
        String pairsTable =
                "CREATE TABLE p (ts TIMESTAMP(3), n BIGINT, meter INT, PRIMARY KEY (meter, ts) NOT ENFORCED) WITH (%s);"
                        .formatted(pairs.options());
        String hours =
                """
                CREATE STREAM hours INTO h AS SELECT _wstart ws, count(*) n FROM %1$s INTERVAL(1h);
                CREATE STREAM kept DELETE_MARK 1d INTO k AS SELECT _wstart ws, 100 + count(*) n FROM %1$s INTERVAL(1h);
                CREATE STREAM finals IGNORE EXPIRED 1 INTO f AS SELECT _wstart ws, -count(*) n FROM %1$s INTERVAL(1h);
                SELECT * FROM h UNION ALL SELECT * FROM k UNION ALL SELECT * FROM f;
                """;
        try (TopicWriter writer = TopicWriter.to(readings)) {
            writer.send(0, row(1, 0));
            for (int minute = 0; minute <= 130; minute += 10) {
                writer.add(0, row(2, minute * MINUTE_MS));
            }
            // With a written trigger, no window shows because the table is at rest.
            try (Cli first =
                            start(
                                    "pairs",
                                    table("r", readings.options())
                                            + pairsTable
                                            + "CREATE STREAM pairs TRIGGER WINDOW_CLOSE INTO p AS"
                                            + " SELECT count(*) FROM r PARTITION BY meter"
                                            + " COUNT_WINDOW(2, 1);"
                                            + hours.formatted("pairs"));
                    Cli second = start("hours", pairsTable + hours.formatted("p"))) {
                for (Cli job : List.of(first, second)) {
                    job.until(
                            () ->
                                    assertThat(job.out())
                                            .contains(
                                                    "00:00:00,6\n",
                                                    "01:00:00,6\n",
                                                    "01:00:00,106\n")
                                            .doesNotContain("02:00:00", ",-"));
                }
            }
        }
    }

    @Test
    void timestampsOfAZoneAheadShowTheirWindowsAndExpireNothing() throws Exception {
        TestTopic readings = TestTopic.unborn().create(2);
        TestTopic ordered = TestTopic.unborn().create(2);
        long nowMs = System.currentTimeMillis() / MINUTE_MS * MINUTE_MS;
        long thereMs = nowMs + Duration.ofHours(8).toMillis();
        String utc =
                SOON_AT_REST
                        + "SET 'table.local-time-zone' = 'UTC';"
                        + table("o", ordered.options());
        try (TopicWriter writer = TopicWriter.to(readings)) {
            for (int ago = 10; ago > 1; ago--) {
                writer.send(0, row(ago, thereMs - ago * MINUTE_MS));
            }
            try (Cli first =
                            start(
                                    "sorting",
                                    utc
                                            + table("r", readings.options())
                                            + "CREATE STREAM s WATERMARK 2m INTO o AS SELECT *"
                                            + " FROM r;");
                    Cli second =
                            start(
                                    "windows",
                                    utc
                                            + """
                                            CREATE STREAM plain INTO p AS SELECT 'plain' s, max(meter) m FROM o INTERVAL(1m);
                                            CREATE STREAM finals TRIGGER WINDOW_CLOSE IGNORE EXPIRED 1 INTO f AS SELECT 'final' s, max(meter) m FROM o INTERVAL(1m);
                                            SELECT s, m FROM p UNION ALL SELECT s, m FROM f;
                                            """)) {
                second.until(
                        () ->
                                assertThat(second.out())
                                        .contains("plain,10\n", "plain,2\n", "final,10\n")
                                        .contains("final,5\n")
                                        .doesNotContain("final,4\n"));
                first.until(() -> assertThat(first.err()).contains("most rows of stream 's'"));

                writer.send(1, row(99, nowMs));
                second.until(() -> assertThat(second.out()).contains("final,99\n"));
            }
        }
        assertThat(Cli.rejects(folder)).isEmpty();
    }
}
