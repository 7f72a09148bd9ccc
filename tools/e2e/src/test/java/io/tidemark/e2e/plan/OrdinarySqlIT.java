package io.tidemark.e2e.plan;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.e2e.support.ChangeFiles;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Queries whose meaning a rewrite as a stream could change. */
class OrdinarySqlIT {
    private static final String TABLES =
            """
            CREATE TABLE m (id INT, ts TIMESTAMP(3), got TIMESTAMP(3), v INT, PRIMARY KEY (id, ts) NOT ENFORCED)
            WITH ('connector' = 'changelog', 'path' = '${DIR:-.}/m.jsonl');
            CREATE VIEW firsts AS SELECT id, v FROM m WHERE v = 1;

            """;
    private static final String HOURS =
            "CREATE STREAM h INTO hh AS SELECT _wend AS e, _wstart, id, sum(v) AS v FROM m"
                    + " PARTITION BY id INTERVAL(1h);";

    @TempDir Path folder;

    private void assertRows(String statements, String... rows) throws Exception {
        Checks.write(
                folder,
                "{'id':1,'ts':'2025-01-01 10:05:00','got':'2025-01-02 00:00:01','v':1}",
                "{'id':1,'ts':'2025-01-01 10:30:00','got':'2025-01-02 00:00:02','v':2}",
                "{'id':1,'ts':'2025-01-01 23:30:00','got':'2025-01-02 00:00:03','v':8}");
        assertThat(Checks.select(folder, TABLES + statements)).containsExactlyInAnyOrder(rows);
        assertThat(Cli.rejects(folder)).isEmpty();
    }

    @Test
    void aJoinedStreamGoesByItsStartAndTheWindowsColumnsAreTheReadersOwn() throws Exception {
        assertRows(
                HOURS
                        + """
                        CREATE STREAM d INTO dd AS SELECT _wstart AS dy, max(h.v) AS v FROM h JOIN firsts ON firsts.id = h.id INTERVAL(1d) HAVING v > 7;
                        SELECT * FROM d;
                        """,
                "2025-01-01 00:00:00,8");
    }

    @Test
    void aLeftJoinWhoseColumnsNobodyReadsIsStillRebuiltWithItsStream() throws Exception {
        String script =
                TABLES
                        + "CREATE STREAM s INTO a AS SELECT count(*) FROM m LEFT JOIN m n ON n.id ="
                        + " m.id AND n.ts = m.ts INTERVAL(1d); SELECT * FROM s;";
        Path old =
                Files.writeString(
                        folder.resolve("old.sql"), "SET 'tidemark.name' = 'job';" + script);

        assertThat(
                        Checks.check(folder, script, "--against", old.toString(), "--rebuild", "s")
                                .lines())
                .anyMatch(line -> line.contains("rebuilt"));
    }

    @Test
    void flinksGroupByGivesWhatAStreamWould() throws Exception {
        assertRows(
                "SELECT date_trunc('hour', ts) AS hr,avg(v), sum(DISTINCT v * 200000000 +"
                        + " 500000000) FROM m GROUP BY 1 HAVING avg(v) > 1;",
                "2025-01-01 10:00:00,1.5,1600000000",
                "2025-01-01 23:00:00,8.0,2100000000");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    SELECT date_trunc('hour', ts) AS hr, avg(v) FROM m GROUP BY 1 ORDER BY avg(v) LIMIT 1                                             | 2025-01-01 10:00:00,1.5
                    SELECT date_trunc('hour', ts) AS hr, x.id FROM m x GROUP BY hr, x.id ORDER BY x.id, max(got) DESC NULLS LAST, 1 LIMIT 1           | 2025-01-01 23:00:00,1
                    SELECT window_start AS s FROM TUMBLE(TABLE m, DESCRIPTOR(ts), INTERVAL '1' HOUR) GROUP BY window_start, window_end ORDER BY window_end LIMIT 1 | 2025-01-01 10:00:00
                    SELECT sum(v) AS total, LAST_VALUE(v) FROM m GROUP BY date_trunc('hour', ts) ORDER BY abs(total - 4) LIMIT 1 | 3,2
                    SELECT date_trunc('day', ts) AS d, id, avg(v * 3) FROM m GROUP BY ROLLUP(d, 2) HAVING id = 1 | 2025-01-01 00:00:00,1,11.0
                    SELECT avg(v) FROM m GROUP BY ROLLUP(date_trunc('hour', ts)) ORDER BY avg(v) LIMIT 1                                              | 1.5
                    SELECT avg(e) FROM m CROSS JOIN UNNEST(ARRAY[v, 0]) AS t (e) GROUP BY date_trunc('hour', ts) HAVING min(v) = 1                    | 0.75
                    SELECT sum(v) FROM m GROUP BY date_trunc('hour', ts) HAVING sum(v) < (SELECT sum(v) FROM (VALUES (1.75), (1.75)) AS t (v))        | 3
                    """)
    void sortingAndFlinksOwnFormsKeepTheTypesOfAStream(String query, String row) throws Exception {
        assertRows(query, row);
    }

    private Outcome sumInto(String columns, String connector, String select) throws IOException {
        Checks.write(
                folder,
                "{'id':1,'ts':'2025-01-01 10:05:00','v':2000000000}",
                "{'id':2,'ts':'2025-01-01 10:05:00','v':2000000000}",
                "{'id':1,'ts':'2025-01-02 10:05:00','v':7}");
        return Cli.run(
                folder,
                TABLES
                        + "CREATE TABLE x (%s) WITH ('connector' = %s); INSERT INTO x SELECT %s FROM m GROUP BY date_trunc('day', ts)"
                                .formatted(columns, connector, select));
    }

    @ParameterizedTest
    @CsvSource({"INT, sum(v)", "'DECIMAL(10, 1)', sum(v * 1.00)", "'DECIMAL(9, 0)', avg(v)"})
    void aNumberThatItsColumnCannotHoldIsRejected(String type, String number) throws Exception {
        sumInto(
                        "d TIMESTAMP(3) PRIMARY KEY NOT ENFORCED, n " + type,
                        "'changelog', 'path' = '${DIR}/x'",
                        "date_trunc('day', ts), " + number)
                .lines();

        assertThat(ChangeFiles.table(folder.resolve("x"), "d"))
                .singleElement()
                .satisfies(row -> assertThat(row.get("n").asDouble()).isEqualTo(7));

        assertThat(Cli.rejects(folder).toString()).contains("does not fit column 'n' of table 'x'");
    }

    @ParameterizedTest
    @ValueSource(strings = {"'blackhole'", "'changelog', 'path' = '${DIR}/x'"})
    void whereItCannotBeRejectedItStopsTheJob(String connector) throws Exception {
        assertThat(
                        sumInto(
                                        "d DATE PRIMARY KEY NOT ENFORCED, n INT",
                                        connector,
                                        "CAST(date_trunc('day', ts) AS DATE), sum(v)")
                                .error(1))
                .contains("4000000000 does not fit column 'n' of table 'x'");
    }

    @Test
    void aFinalTableHasEachGroupOnceWhateverIsSelectedBesideIt() throws Exception {
        Checks.write(
                folder,
                "{'id':1,'ts':'2025-01-01 10:05:00','v':7}",
                "{'id':2,'ts':'2025-01-01 10:05:00','v':7}");

        assertThat(Checks.select(folder, TABLES + "SELECT v, count(*), UUID() FROM m GROUP BY v"))
                .singleElement()
                .asString()
                .startsWith("7,2,");
    }

    @Test
    void tbnameIsOneSeriesAlsoByAnotherTimeAndHavingGuardsADivision() throws Exception {
        assertRows(
                """
                CREATE STREAM a INTO aa AS SELECT increase(v) AS v FROM m PARTITION BY tbname INTERVAL(1d) ON got;
                CREATE STREAM b INTO bb AS SELECT 12 / (count(*) - 1) AS v FROM m INTERVAL(1h) HAVING count(*) > 1;
                CREATE STREAM c INTO cc AS SELECT diff(v) AS v FROM m PARTITION BY id HAVING m.v > 7;
                SELECT v FROM a UNION ALL SELECT v FROM b UNION ALL SELECT v FROM c;
                """,
                "7",
                "12",
                "6");
    }

    @Test
    void aListOfAHundredThousandValuesIsLookedUp() throws Exception {
        String even =
                IntStream.range(-50_000, 50_000)
                        .mapToObj(n -> "" + 2 * n)
                        .collect(joining(",", "(", ")"));
        String few =
                IntStream.range(0, 300).mapToObj(n -> "" + 2 * n).collect(joining(",", "(", ")"));
        String texts =
                IntStream.range(2, 300)
                        .mapToObj(n -> "'北,''" + n + "'")
                        .collect(joining(",", "('',", ")"));

        assertRows(
                """
                CREATE VIEW picked AS SELECT * FROM m WHERE id > 0 AND '北,''' || CAST(v AS STRING) IN %s;
                CREATE STREAM s INTO a AS SELECT sum(v), count(*) FILTER (WHERE v / 4E0 NOT IN %s) AS odd, count(NULLIF(v, 2) * 0.5 IN %2$s) AS known
                FROM picked WHERE -v IN %s INTERVAL(1d);
                SELECT * FROM s;
                """
                        .formatted(texts, few, even),
                "2025-01-01 00:00:00,10,1,1");
        assertThat(Checks.check(folder, TABLES + "SELECT id FROM m WHERE ts IN " + texts).error(2))
                .contains("holds texts", "Cast");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    SELECT max(v) FROM TUMBLE(TABLE m, DESCRIPTOR(ts), INTERVAL '1' HOUR) WHERE ts < window_start + INTERVAL '10' MINUTE GROUP BY window_start, window_end | column 'ts' of its rows
                    SELECT got, max(v) FROM m GROUP BY date_trunc('day', ts) | 'got'
                    SELECT count(*) FROM m WHERE ts > NOW() - INTERVAL '1' DAY GROUP BY date_trunc('day', ts) | depends on NOW
                    SELECT v, count(*) FROM m WHERE ts > NOW() - INTERVAL '1' DAY GROUP BY v | depends on NOW
                    SELECT v FROM m GROUP BY v HAVING max(ts) > LOCALTIMESTAMP | depends on LOCALTIMESTAMP
                    CREATE TOPIC t AS SELECT v, sum(RAND()) AS r FROM m GROUP BY v | depends on RAND
                    SELECT a.id FROM m a JOIN m b ON a.v = b.id AND (a.ts > NOW() OR b.v = 1) | depends on NOW
                    SELECT a.id, NOW() AS loaded FROM m a JOIN m b ON a.v = b.id | a default of the target
                    CREATE TABLE x (v INT PRIMARY KEY NOT ENFORCED, seen TIMESTAMP_LTZ(3)) WITH ('connector' = 'changelog', 'path' = 'x'); INSERT INTO x SELECT v, NOW() FROM m | a default of the target
                    SELECT date_trunc('day', ts), LAST_VALUE(v), LISTAGG('x') FROM m GROUP BY 1 | order of arrival
                    SELECT date_trunc('day', ts) AS d, sum(vv) FROM m GROUP BY d | unknown column 'vv'
                    CREATE STREAM w INTO ww AS SELECT _wend AS e, id FROM m PARTITION BY id INTERVAL(1w); CREATE STREAM n INTO nn AS SELECT count(*) FROM w JOIN firsts ON firsts.id = w.id INTERVAL(1n) | Select its _wstart
                    CREATE STREAM w INTO ww AS SELECT _wstart, id FROM m PARTITION BY id INTERVAL(1w); CREATE STREAM n INTO nn AS SELECT count(*) FROM w JOIN firsts ON firsts.id = w.id INTERVAL(1n) | stream 'w'
                    CREATE TOPIC t AS SELECT count(*) FROM m GROUP BY date_trunc('day', ts); CREATE TABLE x (v INT) WITH ('connector' = 'changelog', 'path' = 'x'); INSERT INTO x SELECT v / 2E0 FROM m | is INT
                    """)
    void whatCannotBeKeptRightIsRefused(String statements, String cause) throws IOException {
        assertThat(Checks.check(folder, TABLES + statements).error(2)).contains(cause);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT v, count(*), NOW() AS updated FROM m GROUP BY v HAVING count(*) > 1",
                "SELECT a.id, a.ts, NOW() AS loaded FROM m a JOIN m b ON a.id = b.id AND a.ts ="
                        + " b.ts",
                "EXPLAIN SELECT date_trunc('day', ts), count(*) FROM m GROUP BY 1; SELECT id, ts,"
                        + " NOW() FROM m",
                "SELECT v, date_trunc('day', ts) AS d, LISTAGG('x') FROM m WHERE(v > 0)GROUP"
                        + " BY(v),d HAVING(v > 1)"
            })
    void whatOnlyLooksLikeItIsTaken(String query) throws IOException {
        assertThat(Checks.check(folder, TABLES + query).lines())
                .singleElement()
                .asString()
                .endsWith(": ok");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    0 | CREATE TOPIC t AS SELECT date_trunc('month', d) AS mo, max(n) FROM (SELECT date_trunc('day', ts) AS d, count(*) AS n FROM m GROUP BY 1) GROUP BY 1 | CREATE TOPIC t | CREATE STREAM s INTO a AS SELECT count(*) FROM m INTERVAL(1h); CREATE TOPIC t
                    0 | CREATE STREAM s INTO a AS SELECT count(*) FROM (SELECT * FROM m /*+ OPTIONS('properties.password' = 'old-5ecret') */) INTERVAL(1h); SELECT * FROM s | old-5ecret | new-5ecret
                    1 | CREATE STREAM s INTO a AS SELECT diff(v) AS x, lag(v) AS y FROM m PARTITION BY id HAVING x > 0; SELECT * FROM s | AS x, lag(v) AS y | AS y, lag(v) AS x
                    1 | CREATE STREAM s INTO a AS SELECT count(*) FROM m INTERVAL(1h); SELECT * FROM s | (1h) | (1h) HAVING count(*) > 1
                    1 | CREATE STREAM s INTO a AS SELECT count(*) FROM m INTERVAL(1h); SELECT * FROM s | (1h) | (1h) ON got
                    1 | CREATE STREAM s INTO a AS SELECT count(*) FROM m JOIN firsts ON firsts.id = m.id INTERVAL(1h); SELECT * FROM s | JOIN | LEFT JOIN
                    """)
    void anEditIsRefusedOnlyIfItChangesAMeaning(
            int status, String statements, String from, String to) throws IOException {
        Path old =
                Files.writeString(
                        folder.resolve("old.sql"),
                        "SET 'tidemark.name' = 'job';" + TABLES + statements);

        Outcome verdict =
                Checks.check(
                        folder, TABLES + statements.replace(from, to), "--against", old.toString());

        assertThat(verdict.status()).as("%s", verdict).isEqualTo(status);
        assertThat(verdict.out()).contains(status == 0 ? "kept" : "refused");
    }
}
