package io.tidemark.e2e.streams;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.plan.ScriptPlan;
import io.tidemark.common.script.Script;
import io.tidemark.common.script.Secrets;
import io.tidemark.common.settings.Settings;
import io.tidemark.e2e.support.Cli;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Streams on a running Flink job, over files and with no server. */
class StreamsIT {
    static final String METERS =
            """
            CREATE TABLE m (id INT, ts TIMESTAMP(3), v INT, city STRING, PRIMARY KEY (id) NOT ENFORCED)
            WITH ('connector' = 'changelog', 'path' = '${DIR}/m.jsonl');
            """;
    private static final String KEEP_OPEN = "SET 'tidemark.end-of-input' = 'keep-open';";
    private static final String SECONDS = "SELECT EXTRACT(SECOND FROM ws), n FROM a;";

    @TempDir Path folder;

    private record Row(int id, long timeMs, int v, String city) {
        String message(String op) {
            return "{\"op\":\"%s\",\"%s\":{\"id\":%d,\"ts\":%d,\"v\":%d,\"city\":\"%s\"}}"
                    .formatted(op, op.equals("d") ? "before" : "after", id, timeMs, v, city);
        }
    }

    private static String put(String op, int id, int second, int v) {
        return new Row(id, second * 1000L, v, "a").message(op);
    }

    private void write(String... messages) throws IOException {
        Files.write(folder.resolve("m.jsonl"), List.of(messages));
    }

    private List<String> select(String script, String... more) throws IOException {
        return Cli.run(
                        folder,
                        script,
                        Stream.concat(Stream.of("--output", "csv"), Stream.of(more))
                                .toArray(String[]::new))
                .lines()
                .stream()
                .skip(1)
                .toList();
    }

    /** One oracle for both: with {@code IGNORE EXPIRED 0} no window is ever final. */
    @ParameterizedTest
    @CsvSource({"0, 1, AT_ONCE", "0, 3, WINDOW_CLOSE", "1, 1, WINDOW_CLOSE", "1, 3, AT_ONCE"})
    void aSeededHistoryGivesTheBatchAnswerAtAnyParallelism(
            int ignoreExpired, int parallelism, String trigger) throws Exception {
        Random random = new Random(5);
        List<String> messages = new ArrayList<>();
        Map<Integer, Row> source = new HashMap<>();
        Set<Row> counted = new HashSet<>();
        long clock = Long.MIN_VALUE / 2;
        int expired = 0;
        for (int step = 0; step < 20_000; step++) {
            long watermark = clock - 3_000;
            Predicate<Row> open =
                    row ->
                            ignoreExpired == 0
                                    || Math.floorDiv(row.timeMs(), 10_000) * 10_000 + 10_000
                                            > watermark;
            Row row =
                    new Row(
                            step / 2 - random.nextInt(200),
                            step * 10L - random.nextInt(8_000),
                            random.nextInt(100),
                            "c" + random.nextInt(4));
            boolean deletes = random.nextInt(10) == 0;
            Row old = deletes ? source.remove(row.id()) : source.put(row.id(), row);
            messages.addAll(
                    Collections.nCopies(
                            1 + random.nextInt(2),
                            row.message(deletes ? "d" : old == null ? "c" : "u")));
            List<Row> images =
                    Stream.of(old, deletes ? null : row)
                            .filter(image -> image != null && image.v() >= 10)
                            .toList();
            expired += !images.isEmpty() && images.stream().noneMatch(open) ? 1 : 0;
            images.stream()
                    .filter(open)
                    .forEach(
                            image ->
                                    assertThat(
                                                    image.equals(old)
                                                            ? counted.remove(image)
                                                            : counted.add(image))
                                            .isTrue());
            clock = deletes ? clock : Math.max(clock, row.timeMs());
        }
        write(messages.toArray(String[]::new));

        List<String> result =
                select(
                        METERS
                                + """
                                CREATE STREAM s TRIGGER %s WATERMARK 3s IGNORE EXPIRED %d INTO a AS
                                SELECT city, TIMESTAMPDIFF(SECOND, TIMESTAMP '1970-01-01 00:00:00', _wstart) AS at_second, count(*) AS n, sum(v) AS total, max(v) - min(v) AS spread, first(v) AS f, last(v) AS l
                                FROM m WHERE v >= 10 PARTITION BY city INTERVAL(10s);
                                -- A second reader keeps the key index whole, so that no reject depends on when it frees a row.
                                CREATE TABLE nowhere WITH ('connector' = 'blackhole') LIKE m (EXCLUDING OPTIONS);
                                INSERT INTO nowhere SELECT * FROM m;
                                SELECT city, at_second, n, total, spread, f, l FROM a;\
                                """
                                        .formatted(trigger, ignoreExpired),
                        "-D",
                        "parallelism.default=" + parallelism);

        List<String> expected = new ArrayList<>();
        counted.stream()
                .sorted(Comparator.comparingLong(Row::timeMs).thenComparingInt(Row::id))
                .collect(
                        Collectors.groupingBy(
                                row -> row.city() + "," + Math.floorDiv(row.timeMs(), 10_000) * 10))
                .forEach(
                        (window, rows) -> {
                            IntSummaryStatistics all =
                                    rows.stream().mapToInt(Row::v).summaryStatistics();
                            expected.add(
                                    "%s,%d,%d,%d,%d,%d"
                                            .formatted(
                                                    window,
                                                    all.getCount(),
                                                    all.getSum(),
                                                    all.getMax() - all.getMin(),
                                                    rows.get(0).v(),
                                                    rows.get(rows.size() - 1).v()));
                        });
        assertThat(result).hasSizeGreaterThan(70).containsExactlyInAnyOrderElementsOf(expected);
        assertThat(Cli.rejects(folder))
                .hasSize(expired)
                .allMatch(reject -> reject.get("reason").asText().equals("expired"));
        assertThat(expired > 0).isEqualTo(ignoreExpired == 1);
    }

    @Test
    void aSnapshotInKeyOrderIsNeverLateEvenThroughAView() throws Exception {
        write(
                put("r", 1, 35, 1),
                put("r", 2, 5, 1),
                put("r", 3, 15, 1),
                put("r", 4, 6, -1),
                put("c", 5, 7, 1));

        assertThat(
                        select(
                                KEEP_OPEN
                                        + METERS
                                        + """
                                        CREATE VIEW positive AS SELECT ts AS seen, v FROM m WHERE v > 0;
                                        CREATE STREAM s IGNORE EXPIRED 1 INTO a AS SELECT _wstart ws, count(*) n FROM positive INTERVAL(10s);\
                                        """
                                        + SECONDS))
                .containsExactlyInAnyOrder("0,1", "10,1");
        assertThat(Cli.rejects(folder))
                .singleElement()
                .satisfies(
                        reject ->
                                assertThat(reject.toString())
                                        .contains(
                                                "\"reason\":\"expired\",\"table\":\"m\",\"stream\":\"s\",\"position\":\"m.jsonl:5\"",
                                                "\\\"id\\\":5"));
    }

    @Test
    void theClockSeesFilteredRowsButNotThoseFromTheFarFuture() throws Exception {
        write(
                put("c", 1, 5, 1),
                new Row(2, Instant.parse("2099-01-01T00:00:00Z").toEpochMilli(), 1, "a")
                        .message("c"),
                put("c", 3, 6, 1),
                put("c", 4, 15, 1),
                put("c", 5, 12, -1),
                put("c", 6, 20, -1),
                put("c", 7, 21, 1));

        assertThat(
                        select(
                                KEEP_OPEN
                                        + METERS
                                        + "CREATE STREAM s IGNORE EXPIRED 1 INTO a AS SELECT"
                                        + " _wstart ws, count(*) n FROM m WHERE v > 0 AND id < 7"
                                        + " INTERVAL(10s);"
                                        + SECONDS))
                .containsExactlyInAnyOrder("0,2", "10,1");
    }

    @Test
    void theTablesOwnWatermarkNamesTheTimeAndTheDelay() throws Exception {
        write(
                put("c", 1, 5, 1),
                put("c", 2, 14, 1),
                put("c", 3, 6, 1),
                put("c", 4, 24, 1),
                "{\"id\":5}");

        assertThat(
                        select(
                                KEEP_OPEN
                                        + """
                                        CREATE TABLE m (id INT, other TIMESTAMP(3), ts TIMESTAMP(3), WATERMARK FOR ts AS ts - INTERVAL '5' SECOND)
                                        WITH ('connector' = 'changelog', 'path' = '${DIR}/m.jsonl');
                                        CREATE STREAM s IGNORE EXPIRED 1 INTO a AS SELECT _wstart ws, count(*) n FROM m INTERVAL(10s);\
                                        """
                                        + SECONDS))
                .containsExactly("0,2");
        assertThat(Cli.rejects(folder))
                .singleElement()
                .satisfies(
                        reject ->
                                assertThat(reject.get("detail").asText())
                                        .isEqualTo("its event time is NULL"));
    }

    @Test
    void malformedRecordsAndFailingExpressionsAreRejectedAndTheJobGoesOn() throws Exception {
        write(
                put("c", 1, 1, 2),
                "{broken",
                put("c", 2, 2, 0),
                "{\"id\":3,\"v\":\"high\"}",
                put("u", 2, 2, 5));

        assertThat(
                        select(
                                METERS
                                        + "CREATE STREAM s INTO a AS SELECT _wstart ws, sum(10 / v)"
                                        + " n FROM m INTERVAL(10s);"
                                        + SECONDS))
                .containsExactly("0,7");
        assertThat(Cli.rejects(folder))
                .extracting(
                        reject ->
                                reject.get("reason").asText()
                                        + " "
                                        + reject.get("position").asText())
                .containsExactlyInAnyOrder(
                        "malformed m.jsonl:2", "malformed m.jsonl:3", "malformed m.jsonl:4");
        assertThat(Cli.rejects(folder))
                .extracting(reject -> reject.get("record").asText())
                .contains("{broken");
    }

    @Test
    void aSourceOfOnlyMalformedRecordsFailsWithTheCause() throws Exception {
        write("{\"meter\":1}", "{\"meter\":2}");

        assertThat(Cli.run(folder, METERS + "SELECT * FROM m;").error(1))
                .contains("job.sql:1:1", "none of the 2 records", "none of the columns id, ts");
    }

    @Test
    void typesSurviveAsKeysAndResultsAndTheKeyIsCompleted() throws Exception {
        write(
                "{\"ts\":\"2024-01-01T00:00:01.000002Z\",\"current\":1.25,\"tags\":[1],\"name\":\"b\",\"place\":\"北京\"}",
                "{\"ts\":\"2024-01-01T00:00:01.000001Z\",\"current\":2.50,\"tags\":[2,3],\"name\":\"=a\",\"place\":\"北京\"}",
                "{\"ts\":\"2024-01-01T00:00:02Z\"}");

        assertThat(
                        Cli.run(
                                        folder,
                                        """
                                        CREATE TABLE m (ts TIMESTAMP_LTZ(6), `current` DECIMAL(20, 2), tags ARRAY<INT>, name STRING, place STRING)
                                        WITH ('connector' = 'changelog', 'path' = '${DIR}/m.jsonl', 'envelope' = 'plain');
                                        CREATE STREAM s INTO a AS SELECT SUM(current), avg(m.current) AS value, first(tags) t, min(name) AS n, _wduration FROM m PARTITION BY place INTERVAL(1m);
                                        SELECT * FROM s ORDER BY place;\
                                        """,
                                        "--output",
                                        "csv")
                                .lines())
                .containsExactly(
                        "_wstart,SUM(current),value,t,n,_wduration,place",
                        "2024-01-01 00:00:00Z,,,,,60000,",
                        "2024-01-01 00:00:00Z,3.75,1.875000,\"[2,3]\",'=a,60000,北京");
    }

    @Test
    void eachTableIsReadOnceHoweverManyStatementsUseIt() throws Exception {
        Path script =
                Files.writeString(
                        folder.resolve("job.sql"),
                        METERS
                                + """
                                CREATE TABLE g (ts TIMESTAMP(3), v INT, WATERMARK FOR ts AS ts) WITH ('connector' = 'datagen');
                                CREATE STREAM s1 INTO a AS SELECT count(*) FROM m INTERVAL(1s);
                                CREATE STREAM s2 INTO b AS SELECT count(*) FROM g INTERVAL(1s);
                                CREATE TOPIC t1 AS SELECT * FROM a; CREATE TOPIC t2 AS SELECT * FROM b;
                                CREATE TOPIC t3 AS SELECT m.id FROM m JOIN g ON m.v = g.v;
                                CREATE TOPIC t4 AS SELECT count(*) FROM TABLE(TUMBLE(TABLE g, DESCRIPTOR(ts), INTERVAL '1' SECOND)) GROUP BY window_start, window_end;\
                                """);
        StreamExecutionEnvironment environment =
                new StreamExecutionEnvironment(
                        new Configuration()
                                .set(PipelineOptions.GENERIC_TYPES, false)
                                .set(PipelineOptions.AUTO_GENERATE_UIDS, false));
        Script parsed = Script.read(script, Map.of("DIR", "x"), new Secrets());

        ScriptPlan.of(parsed, Settings.of(parsed, Map.of(), Map.of()), environment);

        assertThat(environment.getStreamGraph().getSourceIDs()).hasSize(2);
    }

    @Test
    void twoInsertsOfDifferentParallelismKeepEachKeysOrder() throws Exception {
        write(put("c", -1, 1, 0));
        Files.write(
                folder.resolve("_b.jsonl"),
                IntStream.range(0, 6_000).mapToObj(i -> put("c", i / 3, 1, i % 3)).toList());
        String target = "CREATE TABLE o WITH ('path' = '${DIR}/o') LIKE m;";

        Cli.run(
                        folder,
                        METERS
                                + target
                                + "CREATE TABLE b WITH ('path' = '${DIR}/_b.jsonl', 'deduplicate' ="
                                + " 'false') LIKE m; INSERT INTO o SELECT * FROM m; INSERT INTO o"
                                + " SELECT * FROM b;",
                        "-D",
                        "parallelism.default=2")
                .lines();

        assertThat(select(METERS + target + "SELECT v, count(*) FROM o GROUP BY v;"))
                .containsExactlyInAnyOrder("0,1", "2,2000");
    }

    @Test
    void aStockTablesWatermarkHoldsThroughAViewAndAKeyMayStandInsideAnExpression()
            throws Exception {
        Files.writeString(
                folder.resolve("f.csv"),
                "2025-01-01 00:01:00,2\n2025-01-01 00:11:00,1\n2025-01-01 00:09:00,4\n");

        assertThat(
                        select(
                                """
                                CREATE TABLE f (ts TIMESTAMP(3), v INT, WATERMARK FOR ts AS ts - INTERVAL '5' MINUTE)
                                WITH ('connector' = 'filesystem', 'path' = '${DIR}/f.csv', 'format' = 'csv');
                                CREATE VIEW fv AS SELECT * FROM f;
                                CREATE STREAM s IGNORE EXPIRED 1 INTO a AS SELECT CASE WHEN v % 2 = 0 THEN 'even' ELSE 'uneven' END AS kind, count(*) n FROM fv PARTITION BY v % 2 INTERVAL(10m);
                                SELECT TRIM(kind), n FROM a;\
                                """))
                .containsExactlyInAnyOrder("even,2", "uneven,1");
    }

    @Test
    void aFunctionFromAJarWorksInsideAndAroundAggregates() throws Exception {
        write(put("c", 1, 1, 3), put("c", 2, 2, 4));
        Path source =
                Files.writeString(
                        folder.resolve("Twice.java"),
                        "public class Twice extends org.apache.flink.table.functions.ScalarFunction"
                                + " { public Long eval(Long x) { return 2 * x; } }");
        assertThat(
                        java.util.spi.ToolProvider.findFirst("javac")
                                .orElseThrow()
                                .run(System.out, System.err, "-proc:none", source.toString()))
                .isZero();
        assertThat(
                        java.util.spi.ToolProvider.findFirst("jar")
                                .orElseThrow()
                                .run(
                                        System.out,
                                        System.err,
                                        "cf",
                                        folder.resolve("f.jar").toString(),
                                        "-C",
                                        folder.toString(),
                                        "Twice.class"))
                .isZero();

        assertThat(
                        select(
                                METERS
                                        + """
                                        CREATE FUNCTION twice AS 'Twice' USING JAR '${DIR}/f.jar';
                                        CREATE STREAM s INTO a AS SELECT twice(sum(twice(v))) AS n FROM m INTERVAL(10s);
                                        SHOW TABLES;
                                        SELECT n FROM a;\
                                        """))
                .containsExactly("----------", "a", "m", "s", "n", "28");
    }

    @Test
    void aPlanIsExplainedLineByLine() throws IOException {
        assertThat(Cli.run(folder, METERS + "EXPLAIN SELECT v FROM m WHERE v > 1;").lines())
                .contains("== Abstract Syntax Tree ==", "== Optimized Execution Plan ==");
    }

    @Test
    void aResumedSelectPrintsItsWholeTable() throws Exception {
        String script =
                "CREATE TABLE g (n INT) WITH ('connector' = 'datagen', 'rows-per-second' ="
                        + " '${RATE}', 'number-of-rows' = '100', 'fields.n.kind' = 'sequence',"
                        + " 'fields.n.start' = '1', 'fields.n.end' = '100'); SELECT n FROM g;";
        Path state = folder.resolve("state");
        try (Cli job = Cli.start(folder, script, "--state", state.toString(), "-D", "RATE=1")) {
            job.until(
                    () ->
                            assertThat(state)
                                    .isDirectoryRecursivelyContaining(
                                            "regex:.*/chk-([2-9]|\\d\\d+)"));
            assertThat(job.stop().err()).contains("stopped with savepoint");
        }

        assertThat(select(script, "--state", state.toString(), "-D", "RATE=1000"))
                .containsExactlyInAnyOrderElementsOf(
                        IntStream.rangeClosed(1, 100).mapToObj(String::valueOf).toList());
    }

    @Test
    void aChangelogWrittenToFilesReadsBackAsTheSameTable() throws Exception {
        write(
                put("r", 1, 1, 1),
                put("c", 2, 2, 2),
                put("u", 1, 1, 7),
                put("d", 2, 2, 2),
                put("c", 3, 3, 3));
        String copy = "CREATE TABLE copied WITH ('path' = '${DIR}/copy') LIKE m;";
        String byCity =
                "CREATE TABLE latest (city STRING PRIMARY KEY NOT ENFORCED, v INT) WITH"
                        + " ('connector' = 'changelog', 'path' = '${DIR}/latest', 'deduplicate' ="
                        + " 'false');";

        assertThat(
                        Cli.run(
                                        folder,
                                        METERS
                                                + copy
                                                + byCity
                                                + "INSERT INTO copied SELECT * FROM m; INSERT INTO"
                                                + " latest SELECT city, v FROM m;")
                                .lines())
                .isEmpty();

        assertThat(select(METERS + copy + "SELECT id, v FROM copied;"))
                .containsExactlyInAnyOrder("1,7", "3,3");
        assertThat(select(byCity + "SELECT * FROM latest;")).containsExactly("a,3");
    }
}
