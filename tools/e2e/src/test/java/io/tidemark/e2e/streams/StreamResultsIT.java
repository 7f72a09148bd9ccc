package io.tidemark.e2e.streams;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.e2e.support.ChangeFiles;
import io.tidemark.e2e.support.Cli;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a stream selects, how its result is keyed, and streams that read streams. */
class StreamResultsIT {
    private static final String TABLE =
            """
            CREATE TABLE m (id INT, ts TIMESTAMP(6), v INT, tag STRING, PRIMARY KEY (id) NOT ENFORCED)
            WITH ('connector' = 'changelog', 'path' = '${DIR}/m.jsonl');
            """;

    @TempDir Path folder;

    /** Each row is a time of day, a value and a tag. */
    private void write(String... rows) throws IOException {
        Files.write(
                folder.resolve("m.jsonl"),
                IntStream.range(0, rows.length)
                        .mapToObj(
                                id -> {
                                    String[] row = rows[id].split(" ", -1);
                                    return "{\"id\":%d,\"ts\":\"2025-03-30 %s\",\"v\":%s,\"tag\":\"%s\"}"
                                            .formatted(id, row[0], row[1], row[2]);
                                })
                        .toList());
    }

    /** The rows of all the script's SELECTs, with their headers and without the date. */
    private List<String> select(String script, String... more) throws IOException {
        return Cli.run(
                        folder,
                        TABLE + script,
                        Stream.concat(Stream.of("--output", "csv"), Stream.of(more))
                                .toArray(String[]::new))
                .lines()
                .stream()
                .map(line -> line.replace("2025-03-30 ", ""))
                .toList();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void minutesRollUpIntoTheRightHoursHoweverTheyAreSelected(int parallelism) throws Exception {
        write(
                "00:10:00 1 a",
                "00:59:30 2 b",
                "01:00:10 4 a",
                "01:59:59 8 a",
                "02:00:30 16 a",
                "02:01:00 32 a",
                "03:00:00 64 a");

        assertThat(
                        select(
                                """
                                CREATE STREAM minutes INTO per_minute AS SELECT _wend AS ts, sum(v) AS v FROM m PARTITION BY tag INTERVAL(1m);
                                CREATE VIEW doubled AS SELECT 2 * v AS v FROM per_minute;
                                CREATE STREAM hours IGNORE EXPIRED 1 INTO per_hour AS SELECT sum(v) / 2 AS v FROM doubled INTERVAL(1h);
                                CREATE STREAM halves IGNORE EXPIRED 1 INTO per_half AS SELECT sum(v) AS v, count(*) AS n FROM hours INTERVAL(2h);
                                SELECT * FROM per_hour JOIN per_half ON per_half._wstart = TIMESTAMP '2025-03-30 00:00:00' ORDER BY 1;
                                """,
                                "-D",
                                "tidemark.end-of-input=keep-open",
                                "-D",
                                "parallelism.default=" + parallelism))
                .containsExactly(
                        "_wstart,v,_wstart0,v0,n",
                        "00:00:00,3,00:00:00,15,2",
                        "01:00:00,12,00:00:00,15,2",
                        "02:00:00,48,00:00:00,15,2");
        assertThat(Cli.rejects(folder)).isEmpty();
    }

    @Test
    void anOpenSessionHoldsBackTheStreamThatReadsIt() throws Exception {
        write("00:10:00 1 a", "00:58:00 2 b", "01:50:00 4 b", "02:40:00 8 b", "03:30:00 16 a");
        String script =
                """
                CREATE STREAM visits INTO visits AS SELECT sum(v) AS v FROM m PARTITION BY tag SESSION(ts, 55m);
                CREATE STREAM hours IGNORE EXPIRED 1 INTO hours AS SELECT sum(v) AS v FROM visits INTERVAL(1h);
                SELECT * FROM hours ORDER BY 1;
                """;

        assertThat(select(script, "-D", "tidemark.end-of-input=keep-open"))
                .containsExactly("_wstart,v");
        assertThat(select(script)).containsExactly("_wstart,v", "00:00:00,15", "03:00:00,16");
    }

    @Test
    void aBareColumnComesFromTheSelectorsRowAndAStateFromItsWindow() throws Exception {
        write("00:00:01 5 a", "00:00:02 9 b", "00:00:03 5 c", "00:00:04 1 d");

        assertThat(
                        select(
                                """
                                CREATE STREAM a INTO a AS SELECT max(v) AS v, upper(tag) AS tag, ts, count(*) AS n FROM m INTERVAL(1m);
                                CREATE STREAM b INTO b AS SELECT mode(v) AS v, m.tag, ts, hyperloglog(v) AS n FROM m INTERVAL(1m);
                                CREATE STREAM c INTO c AS SELECT min(v) FILTER (WHERE v > 1) AS v, tag, ts, CAST(elapsed(ts, 1s) AS BIGINT) AS n FROM m INTERVAL(1m);
                                CREATE STREAM d INTO d AS SELECT CAST(apercentile(v, 50) AS INT) AS v, CAST(v > 1 AS STRING) AS tag, _wend AS ts, count(*) AS n FROM m STATE_WINDOW(v > 1);
                                SELECT v, tag, ts, n FROM a UNION ALL SELECT v, tag, ts, n FROM b UNION ALL SELECT v, tag, ts, n FROM c UNION ALL SELECT v, tag, ts, n FROM d;
                                """))
                .containsExactlyInAnyOrder(
                        "v,tag,ts,n",
                        "9,B,00:00:02,4",
                        "5,c,00:00:03,3",
                        "5,a,00:00:01,3",
                        "5,TRUE,00:00:03,3",
                        "1,FALSE,00:00:04,1");
    }

    @Test
    void windowsOfOneTimeAreNumberedOrElseRefusedByATargetWithoutThatNumber() throws Exception {
        write("00:00:01 1 on", "00:00:01 2 off", "00:00:01.000001 4 on");

        assertThat(
                        select(
                                """
                                CREATE TABLE t (ws TIMESTAMP(6) PRIMARY KEY NOT ENFORCED, v BIGINT) WITH ('connector' = 'changelog', 'path' = '${DIR}/t');
                                CREATE STREAM s INTO t AS SELECT sum(v) AS v FROM m STATE_WINDOW(tag);
                                SELECT * FROM s ORDER BY v;
                                """))
                .containsExactly(
                        "_wstart,v,_wseq", "00:00:01,1,0", "00:00:01,2,1", "00:00:01.000001,4,0");
        assertThat(ChangeFiles.table(folder.resolve("t"), "ws"))
                .extracting(row -> row.get("v").asInt())
                .containsExactlyInAnyOrder(1, 4);
        assertThat(Cli.rejects(folder))
                .singleElement()
                .asString()
                .contains("\"reason\":\"refused\",\"table\":\"t\",\"stream\":\"s\"", "_wseq");
    }

    @Test
    void aSessionsGapIsMeasuredToTheMicrosecond() throws Exception {
        write("00:00:00.000200 1 a", "00:00:01.000200 2 a", "00:00:02.000201 4 a");

        assertThat(
                        select(
                                "CREATE STREAM s INTO s AS SELECT _wend, _wduration, sum(v) AS v"
                                        + " FROM m SESSION(ts, 1s); SELECT * FROM s ORDER BY v;"))
                .containsExactly(
                        "_wend,_wduration,v", "00:00:02.0002,2000,3", "00:00:03.000201,1000,4");
    }

    @Test
    void anEmptyWindowKeepsItsTrueBoundsAndKeysAndGetsValuesOfItsColumnsTypes() throws Exception {
        write("00:00:00 -1 a", "00:03:00 -6 a");
        String stream =
                "CREATE STREAM %1$s INTO %1$s AS SELECT _wend + INTERVAL '1' SECOND AS t,"
                        + " upper(tag) AS k, sum(v) AS n, sum(v * 1.0) AS d, max(tag) AS x FROM m"
                        + " PARTITION BY tag INTERVAL(1m) FILL(%2$s);";

        assertThat(
                        select(
                                stream.formatted("a", "LINEAR")
                                        + stream.formatted("b", "VALUE_F, -2.9, '1.25', 'it''s'")
                                        + "SELECT t, k, n, d, x FROM (SELECT * FROM a UNION ALL"
                                        + " SELECT * FROM b) WHERE MINUTE(_wstart) = 1;"))
                .containsExactlyInAnyOrder(
                        "t,k,n,d,x", "00:02:01,A,-2,-2.7,", "00:02:01,A,-2,1.3,it's");
    }

    @Test
    void theDayOfAChangeToSummerTimeHas23HoursUnlessTheTimeHasNoZone() throws Exception {
        write("12:00:00 1 a");

        assertThat(
                        select(
                                """
                                SET 'table.local-time-zone' = 'Europe/Berlin';
                                CREATE VIEW zoned AS SELECT CAST(ts AS TIMESTAMP_LTZ(3)) AS ts FROM m;
                                CREATE STREAM a INTO a AS SELECT _wduration / 3600000 AS h FROM zoned INTERVAL(1d);
                                CREATE STREAM b INTO b AS SELECT _wduration / 3600000 AS h FROM m INTERVAL(1d);
                                CREATE STREAM c INTO c AS SELECT _wduration / 3600000 AS h FROM zoned INTERVAL(1n, 2d);
                                CREATE STREAM d INTO d AS SELECT _wduration / 3600000 AS h FROM m INTERVAL(1y, 3n);
                                SELECT CAST(_wstart AS STRING) AS ws, h FROM a UNION ALL SELECT CAST(_wstart AS STRING), h FROM b
                                UNION ALL SELECT CAST(_wstart AS STRING), h FROM c UNION ALL SELECT CAST(_wstart AS STRING), h FROM d;
                                """))
                .containsExactlyInAnyOrder(
                        "ws,h",
                        "00:00:00.000,23",
                        "00:00:00.000,24",
                        "2025-03-03 00:00:00.000,743",
                        "2024-04-01 00:00:00.000,8760");
    }

    @Test
    void aDeclaredEventTimeCanBeReadLikeAnyColumn() throws Exception {
        write("00:00:01 5 a", "00:00:04 9 a", "00:00:06 1 a");

        assertThat(
                        select(
                                """
                                CREATE TABLE w (id INT, ts TIMESTAMP(3), v INT, tag STRING, `hour` INT, WATERMARK FOR ts AS ts, PRIMARY KEY (id) NOT ENFORCED)
                                WITH ('connector' = 'changelog', 'path' = '${DIR}/m.jsonl');
                                CREATE STREAM copied INTO copied AS SELECT ts, ts AS again, v, tag, `hour` FROM w;
                                CREATE STREAM a INTO a AS SELECT max(v) AS v, ts, elapsed(ts) AS n FROM w INTERVAL(1m);
                                CREATE STREAM b INTO b AS SELECT last_row(tag), v, again, extract(hour from _wstart) AS n FROM copied PARTITION BY (tag), `hour` INTERVAL(1m);
                                SELECT v, ts, n FROM a UNION ALL SELECT v, again, n FROM b;
                                """))
                .containsExactlyInAnyOrder("v,ts,n", "9,00:00:04,5000.0", "1,00:00:06,0.0");
    }

    @Test
    void rowsThatViewsDropStillMoveTheClock() throws Exception {
        write("00:00:01 5 a", "00:01:00 -1 a", "00:01:01 7 a", "00:02:00 1 b");

        assertThat(
                        select(
                                """
                                CREATE VIEW positive (seen, v, tag) AS SELECT ts, v, tag FROM (SELECT * FROM m WHERE (v > 0)) AS x;
                                CREATE VIEW ours AS SELECT positive.seen + INTERVAL '1' HOUR AS t, v FROM positive WHERE tag = 'a';
                                CREATE STREAM s INTO s AS SELECT sum(v) AS v FROM ours INTERVAL(1m);
                                SELECT * FROM s ORDER BY v;
                                """,
                                "-D",
                                "tidemark.end-of-input=keep-open"))
                .containsExactly("_wstart,v", "01:00:00,5", "01:01:00,7");
    }

    @Test
    void aValueThatItsTargetWouldCutOrTurnIntoNullIsRefused() throws Exception {
        write("00:00:01 900 a", "00:00:02 900 a", "00:00:03 1 abc", "00:00:04 999 北京");

        select(
                """
                CREATE TABLE t (ws TIMESTAMP(3), v DECIMAL(5, 2), tag VARCHAR(2), PRIMARY KEY (tag, ws) NOT ENFORCED) WITH ('connector' = 'changelog', 'path' = '${DIR}/t');
                CREATE STREAM s INTO t AS SELECT sum(v) FROM m PARTITION BY tag INTERVAL(1m);
                """);

        assertThat(ChangeFiles.table(folder.resolve("t"), "tag"))
                .extracting(row -> row.get("tag").asText())
                .containsExactly("北京");
        assertThat(Cli.rejects(folder))
                .extracting(
                        reject ->
                                reject.get("reason").asText()
                                        + ": "
                                        + reject.get("detail").asText())
                .containsExactlyInAnyOrder(
                        "refused: its value does not fit column 'v', which is DECIMAL(5, 2). Widen"
                                + " the column",
                        "refused: its value does not fit column 'tag', which is VARCHAR(2) NOT"
                                + " NULL. Widen the column");
    }

    @Test
    void aStockSourceMayRemoveARowThatItNeverAddedAndSendAnUpdateInHalves() throws Exception {
        Files.writeString(
                folder.resolve("stock.json"),
                """
                {"op":"c","after":{"id":1,"ts":"2025-03-30 00:00:01","v":1}}
                {"op":"c","after":{"id":2,"ts":"2025-03-30 00:00:02","v":2}}
                {"op":"c","after":{"id":3,"ts":"2025-03-30 05:00:00","v":4}}
                {"op":"d","before":{"id":9,"ts":"2025-03-30 00:00:03","v":100}}
                {"op":"d","before":{"id":1,"ts":"2025-03-30 00:00:01","v":1}}
                {"op":"c","after":{"id":1,"ts":"2025-03-30 00:00:01","v":8}}
                """);

        assertThat(
                        select(
                                """
                                CREATE TABLE d (id INT PRIMARY KEY NOT ENFORCED, ts TIMESTAMP(3), v INT, pt AS PROCTIME())
                                WITH ('connector' = 'filesystem', 'path' = '${DIR}/stock.json', 'format' = 'debezium-json');
                                CREATE STREAM a INTO a AS SELECT sum(v) AS v FROM d INTERVAL(1d);
                                CREATE STREAM b IGNORE DELETE AFTER 1h INTO b AS SELECT sum(v) AS v FROM d INTERVAL(1d);
                                SELECT v FROM a UNION ALL SELECT v FROM b;
                                """,
                                "-D",
                                "execution.checkpointing.interval=1h"))
                .containsExactly("v", "14", "14");
    }
}
