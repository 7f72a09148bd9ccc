package io.tidemark.e2e.plan;

import static io.tidemark.e2e.plan.Checks.check;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Flink's operators that drop what is behind their watermark never read a table of ours that can
 * change.
 */
class WatermarkOperatorsTest {
    private static final String TABLES =
            """
            CREATE TABLE stock (id INT NOT NULL, ts TIMESTAMP(3), v INT, pt AS PROCTIME(), WATERMARK FOR ts AS ts) WITH ('connector' = 'datagen');
            CREATE TABLE grows WITH ('connector' = 'changelog', 'topic' = 'g', 'envelope' = 'plain') LIKE stock (EXCLUDING OPTIONS);
            CREATE TABLE changes (PRIMARY KEY (id) NOT ENFORCED) WITH ('connector' = 'changelog', 'topic' = 'c') LIKE stock (EXCLUDING OPTIONS);
            CREATE TABLE captured (PRIMARY KEY (id) NOT ENFORCED) WITH ('connector' = 'capture', 'url' = 'jdbc:postgresql://localhost/db', 'username' = 'u', 'table-name' = 't') LIKE stock (EXCLUDING OPTIONS);
            """;
    private static final String COUNTS =
            "SELECT window_start AS ts, count(*) AS n FROM TABLE(CUMULATE(TABLE captured,"
                + " DESCRIPTOR(ts), INTERVAL '1' HOUR, INTERVAL '2' HOUR)) GROUP BY window_start,"
                + " window_end;";

    @TempDir Path folder;

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    SELECT count(*) FROM TABLE(CUMULATE(TABLE @, DESCRIPTOR(ts), INTERVAL '1' HOUR, INTERVAL '2' HOUR)) GROUP BY window_start, window_end | CREATE STREAM
                    SELECT id, window_end FROM TABLE(SESSION(TABLE @ PARTITION BY v, DESCRIPTOR(ts), INTERVAL '1' HOUR)) | CREATE STREAM
                    SELECT count(*) FROM @ GROUP BY TUMBLE(ts, INTERVAL '1' HOUR) | CREATE STREAM
                    SELECT id FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY window_start, window_end ORDER BY v) AS n FROM TABLE(TUMBLE(TABLE @, DESCRIPTOR(ts), INTERVAL '1' HOUR))) WHERE n < 3 | FLOOR(ts TO HOUR)
                    SELECT id FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY window_start, window_end ORDER BY ts DESC) AS n FROM TABLE(TUMBLE(TABLE @, DESCRIPTOR(ts), INTERVAL '1' HOUR))) WHERE n = 1 | FLOOR(ts TO HOUR)
                    SELECT a.id FROM TABLE(TUMBLE(TABLE @, DESCRIPTOR(ts), INTERVAL '1' HOUR)) a JOIN TABLE(TUMBLE(TABLE stock, DESCRIPTOR(ts), INTERVAL '1' HOUR)) b ON a.window_start = b.window_start AND a.window_end = b.window_end AND a.v = b.v | FLOOR(ts TO HOUR)
                    SELECT a.id FROM stock a JOIN @ b ON a.v = b.v AND a.ts BETWEEN b.ts AND b.ts + INTERVAL '1' HOUR | CAST(ts AS
                    SELECT sum(v) OVER (PARTITION BY id ORDER BY ts) FROM @ | CAST(ts AS
                    SELECT id FROM @ ORDER BY ts | Remove the ORDER BY
                    SELECT n FROM @ MATCH_RECOGNIZE (ORDER BY ts MEASURES a.v AS n PATTERN (a b) DEFINE a AS v > 1, b AS v < 1) | EVENT_WINDOW
                    """)
    void eachReadsATableThatGrowsAndIsOtherwiseRefusedWithWhatToWrite(String query, String advice)
            throws IOException {
        assertThat(check(folder, TABLES + query.replace("@", "grows")).lines()).hasSize(1);
        assertThat(check(folder, TABLES + query.replace("@", "changes")).error(2))
                .contains("job.sql:5:1", advice);
    }

    @Test
    void soIsATemporalJoin() throws IOException {
        assertThat(
                        check(
                                        folder,
                                        TABLES
                                                + "SELECT a.id FROM stock a JOIN changes FOR"
                                                + " SYSTEM_TIME AS OF a.ts b ON a.id = b.id")
                                .error(2))
                .contains("watermark", "plain JOIN");
    }

    @Test
    void everyKindOfStatementIsRefused() throws IOException {
        for (String statement :
                new String[] {
                    "CREATE TOPIC t AS " + COUNTS,
                    "CREATE TABLE t WITH ('connector' = 'blackhole') AS " + COUNTS,
                    "CREATE TABLE t WITH ('connector' = 'changelog', 'topic' = 't') AS " + COUNTS,
                    "CREATE VIEW w AS "
                            + COUNTS
                            + "CREATE STREAM s INTO a AS SELECT sum(n) FROM w INTERVAL(1d);"
                }) {
            assertThat(check(folder, TABLES + statement).error(2)).contains("a window of Flink's");
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    SELECT count(*) FROM TABLE(TUMBLE(TABLE stock, DESCRIPTOR(ts), INTERVAL '1' HOUR)) GROUP BY window_start, window_end
                    SELECT n FROM changes JOIN (SELECT count(*) AS n FROM stock GROUP BY TUMBLE(ts, INTERVAL '1' HOUR)) ON n = v
                    SELECT max(ts) FROM TABLE(TUMBLE(TABLE grows, DESCRIPTOR(pt), INTERVAL '1' HOUR)) GROUP BY window_start, window_end
                    SELECT max(ts) FROM grows GROUP BY TUMBLE(pt, INTERVAL '1' HOUR)
                    SELECT ts, sum(v) OVER (PARTITION BY id ORDER BY pt) FROM grows
                    SELECT a.id FROM stock a JOIN grows b ON a.v = b.v AND a.pt BETWEEN b.pt AND b.pt + INTERVAL '1' HOUR
                    SELECT id, window_start FROM TABLE(TUMBLE(TABLE grows, DESCRIPTOR(ts), INTERVAL '1' HOUR))
                    SELECT id FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY v ORDER BY ts DESC) AS n FROM grows) WHERE n = 1
                    SELECT id FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY v ORDER BY pt) AS n FROM grows) WHERE n = 1
                    """)
    void whatDropsNoneOfOurRowsStillRuns(String query) throws IOException {
        assertThat(check(folder, TABLES + query).lines()).hasSize(1);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    SELECT id FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY FLOOR(ts TO HOUR) ORDER BY v) AS n FROM m) WHERE n = 1 | 2
                    SELECT a.id FROM m a JOIN m b ON FLOOR(a.ts TO HOUR) = FLOOR(b.ts TO HOUR) AND a.v < b.v | 2
                    SELECT a.id FROM plain a JOIN plain b ON a.v = b.v - 1 AND a.ts BETWEEN b.ts - INTERVAL '1' HOUR AND b.ts | 2
                    SELECT id FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY v > 0 ORDER BY ts) AS n FROM plain) WHERE n = 1 | 2
                    SELECT sum(v) OVER (PARTITION BY v > 0 ORDER BY ts) FROM plain | 1 3
                    """)
    @Tag("long")
    void theAdvisedFormsCountARowThatIsOutOfOrder(String query, String rows) throws IOException {
        Checks.write(
                folder,
                "{'id':1,'ts':'2025-01-01 00:30:00','v':2}",
                "{'id':2,'ts':'2025-01-01 00:10:00','v':1}");
        String tables =
                """
                CREATE TABLE m (id INT, ts TIMESTAMP(3), v INT, WATERMARK FOR ts AS ts, PRIMARY KEY (id) NOT ENFORCED)
                WITH ('connector' = 'changelog', 'path' = '${DIR}/m.jsonl');
                CREATE VIEW plain AS SELECT id, CAST(ts AS TIMESTAMP(3)) AS ts, v FROM m;
                """;

        assertThat(Checks.select(folder, tables + query))
                .containsExactlyInAnyOrder(rows.split(" "));
    }
}
