package io.tidemark.e2e.repair;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.format.MalformedException;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Outcome;
import io.tidemark.e2e.support.TestDatabase;
import io.tidemark.e2e.support.TestTopic;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Edits of a script whose job has saved state. */
class EditsIT {
    private static final String TABLE =
            "CREATE TABLE m (id INT, ts TIMESTAMP(3), v INT, PRIMARY KEY (id) NOT ENFORCED) WITH"
                    + " ('connector' = 'changelog', 'topic' = '${IN:-in}');\n";
    private static final String SUMS =
            "CREATE STREAM sums TRIGGER WINDOW_CLOSE INTO a AS SELECT _wstart, sum(v) AS total FROM"
                    + " m WHERE v > 0 INTERVAL(10s); CREATE TOPIC `${IN:-in}_sums` AS SELECT * FROM"
                    + " a;\n";
    private static final String GROUPS =
            "CREATE TOPIC `${IN:-in}_groups` AS SELECT v > 0 AS positive, count(*) FROM m GROUP BY"
                    + " v > 0;\n";
    private static final String TARGET =
            "CREATE TABLE t WITH ('connector' = 'merge', 'url' = '${URL:-jdbc:postgresql://a/b}',"
                + " 'table-name' = 't', 'username' = 'postgres') LIKE m (EXCLUDING OPTIONS); INSERT"
                + " INTO t SELECT * FROM m;\n";
    private static final String ALL = TABLE + SUMS + GROUPS + TARGET;

    @TempDir Path folder;
    private TestTopic in;
    private TestDatabase database;

    private Outcome check(String old, String edited, String... flags) throws IOException {
        return Cli.call(
                Stream.concat(
                                Stream.of(
                                        "check",
                                        Files.writeString(folder.resolve("job.sql"), edited)
                                                .toString(),
                                        "--against",
                                        Files.writeString(folder.resolve("old.sql"), old)
                                                .toString()),
                                Stream.of(flags))
                        .toArray(String[]::new));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    sum(v) AS total  | SUM( m.v ) /* again */ AS volts |
                    WINDOW_CLOSE     | AT_ONCE WATERMARK 5s DELETE_MARK 1h |
                    TRIGGER WINDOW_CLOSE | WATERMARK 5s |
                    //a/b            | //elsewhere/b |
                    v INT, PRIMARY   | v INT, note STRING, PRIMARY |
                    AS total         | AS total, max(v) - min(v), count(*) |
                    AS total         | AS total, max(id)            | stream 'sums': the list of aggregates was
                    INTERVAL(10s)    | INTERVAL(5s)                 | stream 'sums': the window was
                    INTERVAL(10s)    | PARTITION BY id INTERVAL(10s) | stream 'sums': PARTITION BY was [] and is now [`id`]
                    WHERE v > 0      | WHERE v > 1                  | stream 'sums': WHERE was [`v` > 0] and is now [`v` > 1]
                    sum(v)           | sum(id)                      | stream 'sums': the list of aggregates was
                    KEY (id)         | KEY (id, ts)                 | table 'm': PRIMARY KEY was [id]
                    'table-name' = 't' | 'table-name' = 'u'         | sink 't': 'table-name' was [t]
                    count(*) FROM m GROUP BY v > 0 | v FROM m       | topic 'in_groups': its plan no longer has the operator
                    """)
    void checkSaysOfflineWhatIsKeptAndWhatIsRefused(
            String was, String now, @Nullable String refused) throws IOException {
        assertThat(ALL).contains(was);

        Outcome outcome = check(ALL, ALL.replace(was, now));

        if (refused == null) {
            assertThat(outcome.lines().stream().skip(1))
                    .containsExactlyInAnyOrder(
                            "  kept     table 'm'",
                            "  kept     stream 'sums'",
                            "  kept     sink 't'",
                            "  kept     topic 'in_sums'",
                            "  kept     topic 'in_groups'");
        } else {
            assertThat(outcome.status()).as(outcome.err()).isOne();
            assertThat(outcome.out()).contains("job.sql: refused", "  refused  " + refused);
        }
    }

    @Test
    void checkListsWhatIsAddedAndDroppedAndRefusesAnotherNameForASourceOrASink()
            throws IOException {
        assertThat(
                        check(
                                        TABLE + SUMS + TARGET,
                                        TABLE
                                                + GROUPS
                                                + SUMS
                                                + "CREATE TOPIC high AS SELECT * FROM a WHERE total"
                                                + " > 9;",
                                        "--from-now",
                                        "high")
                                .lines())
                .contains(
                        "  added    topic 'in_groups': first gets the table's rows",
                        "  added    topic 'high': sees only the changes that come next",
                        "  dropped  sink 't'");
        assertThat(check(ALL, ALL.replace(" t ", " u ")).out())
                .contains("refused  sink 't': sink 'u' takes its place");
        assertThat(check(TABLE + TARGET, (TABLE + TARGET).replaceAll("\\bm\\b", "n")).out())
                .contains("refused  table 'm': table 'n' takes its place");
        assertThat(check(TABLE + TARGET, ALL).out()).contains("refused  table 'm': its key index");
        assertThat(check(ALL, "SET 'tidemark.name' = 'other';" + ALL).out())
                .contains("refused  the job: tidemark.name was [job]");
        assertThat(
                        Cli.call(
                                        "check",
                                        folder.resolve("job.sql").toString(),
                                        "--against",
                                        folder.toString())
                                .error(1))
                .contains("there is no savepoint at");
    }

    @Test
    void whatWouldRepeatRowsOrLackThemIsRefused() throws IOException {
        assertThat(check(ALL, ALL.replace("STREAM sums", "STREAM sums2")).out())
                .contains("refused  stream 'sums': stream 'sums2' takes its place");
        String twice = ALL + "INSERT INTO t SELECT * FROM m WHERE v > 5;";
        assertThat(check(ALL, twice).out())
                .contains("refused  sink 't': it reads one table once more");
        assertThat(check(twice, ALL).lines()).contains("  kept     sink 't'");
        assertThat(
                        check(
                                        ALL,
                                        ALL.replace(
                                                "t SELECT * FROM m",
                                                "t SELECT v, max(ts), sum(id) FROM m GROUP BY v"))
                                .out())
                .contains("refused  sink 't': its plan has gained");
        String generated =
                "CREATE TABLE g (id INT) WITH ('connector' = 'datagen'); CREATE TOPIC ids AS SELECT"
                        + " * FROM g;";
        assertThat(check(generated, generated.replaceAll("\\bg\\b", "h")).out())
                .contains("refused  table 'g': table 'h' takes its place");
    }

    @Test
    void aTableMayLeaveATopicThatItShares() throws IOException {
        String one = "CREATE DATABASE shop;" + TABLE.replace(" m ", " shop.m ");
        String topic = "CREATE TOPIC whole AS DATABASE shop;";
        assertThat(check(one + TABLE.replace(" m ", " shop.n ") + topic, one + topic).lines())
                .anyMatch(line -> line.matches(" +dropped +topic 'whole: .*n'"));
    }

    private static String row(int id, int second, int v) {
        return "{'id':%d,'ts':%d,'v':%d}".formatted(id, second * 1000, v);
    }

    private String[] definitions(String... more) {
        return Stream.concat(
                        Stream.of(
                                "-D",
                                "tidemark.kafka=" + in.brokers(),
                                "-D",
                                "IN=" + in.name(),
                                "-D",
                                "URL=" + database.url()),
                        Stream.of(more))
                .toArray(String[]::new);
    }

    private Cli start(String script, String... flags) throws IOException {
        return Cli.start(
                folder,
                script,
                Stream.concat(
                                Stream.of(
                                        definitions("--state", folder.resolve("state").toString())),
                                Stream.of(flags))
                        .toArray(String[]::new));
    }

    private List<String> published(String suffix) throws MalformedException {
        return new TestTopic(in.brokers(), in.name() + suffix).table();
    }

    @Test
    void whatIsAddedGetsTheHistoryAndWhatIsRemovedIsDropped() throws Exception {
        in = TestTopic.unborn().create(1);
        try (TestDatabase opened = TestDatabase.create()) {
            database = opened;
            in.send(
                    0,
                    row(1, 1, 1),
                    row(2, 2, 2),
                    row(3, 11, 4),
                    row(4, 12, 64),
                    "{'op':'d','before':{'id':4}}",
                    row(5, 41, 8));
            try (Cli job =
                    start(
                            "SET 'execution.checkpointing.snapshot-compression' = 'true';"
                                    + TABLE
                                    + SUMS)) {
                job.until(() -> assertThat(published("_sums")).hasSize(2));
            }

            try (Cli refused = start(TABLE + SUMS.replace("10s", "5s"))) {
                assertThat(refused.outcome().error(1)).contains("stream 'sums'", "the window was");
            }
            assertThat(
                            Cli.call(
                                            Stream.concat(
                                                            Stream.of(
                                                                    "check",
                                                                    folder.resolve("job.sql")
                                                                            .toString()),
                                                            Stream.of(
                                                                    definitions(
                                                                            "--against",
                                                                            folder.resolve("state")
                                                                                    .toString())))
                                                    .toArray(String[]::new))
                                    .out())
                    .contains("kept     table 'm'", "refused  stream 'sums': the window was");

            String added =
                    "CREATE STREAM wide TRIGGER WINDOW_CLOSE INTO b AS SELECT _wstart, sum(v) AS n"
                        + " FROM m INTERVAL(20s); CREATE TOPIC `${IN}_wide` AS SELECT * FROM b;";
            try (Cli job =
                    start(
                            "SET 'parallelism.default' = '2';"
                                    + TABLE
                                    + added
                                    + TARGET
                                    + GROUPS
                                    + SUMS)) {
                job.until(
                        () ->
                                assertThat(published("_wide"))
                                        .as("with no new row")
                                        .containsExactly("1970-01-01 00:00:00,7"));
                in.send(0, row(1, 1, 16));
                job.until(
                        () ->
                                assertThat(published("_wide"))
                                        .containsExactly("1970-01-01 00:00:00,22"));
                job.until(
                        () ->
                                assertThat(published("_sums"))
                                        .containsExactly(
                                                "1970-01-01 00:00:00,18", "1970-01-01 00:00:10,4"));
                job.until(() -> assertThat(published("_groups")).containsExactly("true,4"));
                job.until(
                        () ->
                                assertThat(database.rows("SELECT id, v FROM t"))
                                        .containsExactly("1,16", "2,2", "3,4", "5,8"));
                assertThat(job.err()).contains("the edit has added stream 'wide'");
            }

            in.send(0, "{'id':2,'ts':2000,'v':32,'note':'new'}");
            String table =
                    TABLE.replace("v INT", "note STRING, v INT")
                            .replace("'topic'", "'properties.max.poll.records' = '7', 'topic'");
            String retuned =
                    added.replace("WINDOW_CLOSE ", "AT_ONCE WATERMARK 5s DELETE_MARK 1h\n")
                            .replace("sum(v) AS n", "/* volts */ SUM(m.v) AS volts")
                            .replace("SELECT *", "SELECT _wstart, volts AS n");
            try (Cli job = start(table + TARGET + retuned)) {
                job.until(() -> assertThat(published("_wide")).contains("1970-01-01 00:00:00,52"));
                job.until(
                        () ->
                                assertThat(database.rows("SELECT id, note FROM t"))
                                        .containsExactly("1,null", "2,new", "3,null", "5,null"));
                assertThat(job.err())
                        .contains("the edit has dropped stream 'sums'", "the added column 'note'");
            }

            in.send(0, "{'op':'d','before':{'id':3}}");
            try (Cli job = start(TABLE + TARGET)) {
                job.until(
                        () ->
                                assertThat(database.rows("SELECT id FROM t"))
                                        .containsExactly("1", "2", "5"));
            }
            assertThat(database.number("SELECT sum(changes) FROM tidemark_commits"))
                    .as("the history came once")
                    .isEqualTo(7);
        }
    }

    @Test
    void aKeyIndexThatHasFreedRowsGivesNoPartOfTheHistory() throws Exception {
        in = TestTopic.unborn().create(1);
        try (TestDatabase opened = TestDatabase.create()) {
            database = opened;
            String expiring = TABLE + SUMS.replace("INTO", "IGNORE EXPIRED 1 INTO");
            in.send(0, row(1, 1, 1), row(2, 600, 2));
            try (Cli job = start(expiring)) {
                job.until(() -> assertThat(published("_sums")).hasSize(1));
            }

            in.send(0, row(3, 601, 4));
            try (Cli job = start(expiring + GROUPS, "--from-now", in.name() + "_groups")) {
                job.until(() -> assertThat(published("_groups")).containsExactly("true,1"));
                assertThat(job.err()).contains("sees only the changes that come next");
            }
        }
    }

    @Test
    void anAddedAggregateIsComputedForTheWindowsThatAreStillHeld() throws Exception {
        in = TestTopic.unborn().create(1);
        try (TestDatabase opened = TestDatabase.create()) {
            database = opened;
            String script =
                    TABLE
                            + """
                            CREATE TABLE t (ts TIMESTAMP(3), total BIGINT, PRIMARY KEY (ts) NOT ENFORCED) WITH (%s);
                            CREATE STREAM sums DELETE_MARK 30s INTO t AS SELECT _wend, sum(v) FROM m INTERVAL(20s) SLIDING(10s);
                            """
                                    .formatted(database.options("merge", "t"));
            String query = "SELECT extract(epoch FROM ts)::int, total%s FROM t";
            in.send(0, row(1, 1, 1), row(2, 11, 2), row(3, 21, 4), row(4, 22, 8), row(5, 55, 16));
            try (Cli job = start(script)) {
                job.until(
                        () ->
                                assertThat(database.rows(query.formatted("")))
                                        .containsExactly("10,1", "20,3", "30,14", "40,12"));
            }

            String edited =
                    script.replace("total BIGINT", "total BIGINT, peak INT, kinds BIGINT")
                            .replace("sum(v)", "sum(v), max(v), count(DISTINCT v)");
            try (Cli job = start(edited, "-D", "parallelism.default=2")) {
                job.until(
                        () ->
                                assertThat(database.rows(query.formatted(", peak, kinds")))
                                        .as("the first two are final")
                                        .containsExactly(
                                                "10,1,null,null",
                                                "20,3,null,null",
                                                "30,14,8,3",
                                                "40,12,8,2"));
            }
            in.send(0, row(4, 22, 4), row(6, 60, 1));
            try (Cli job = start(edited)) {
                job.until(
                        () ->
                                assertThat(database.rows(query.formatted(", peak, kinds")))
                                        .contains("30,10,4,2", "40,8,4,1", "60,16,16,1"));
            }
        }
    }
}
