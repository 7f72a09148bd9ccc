package io.tidemark.e2e.queries;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.e2e.support.ChangeFiles;
import io.tidemark.e2e.support.Cli;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Windows of standard SQL over files, where {@link RandomQueriesIT} does not reach. */
class StandardWindowsIT {
    private static final String GROWS =
            """
            CREATE TABLE m (ts TIMESTAMP(3), v INT, WATERMARK FOR ts AS ts - INTERVAL '1' MINUTE)
            WITH ('connector' = 'changelog', 'path' = '${DIR}/m.jsonl', 'envelope' = 'plain');
            """;

    @TempDir Path folder;

    @BeforeEach
    void writeARowThatIsTwoHoursLate() throws IOException {
        Files.writeString(
                folder.resolve("m.jsonl"),
                """
                {"ts":"2025-03-30 00:10:00","v":1}
                {"ts":"2025-03-30 00:09:30","v":2}
                {"ts":"2025-03-30 02:20:00","v":4}
                {"ts":"2025-03-30 00:20:00","v":8}
                {"ts":"2025-03-30 22:30:00","v":16}
                """);
    }

    private List<String> select(String script) throws IOException {
        return Cli.run(folder, script, "--output", "csv").lines().stream()
                .skip(1)
                .sorted()
                .toList();
    }

    @Test
    void tumbleCountsALateRowAndFitsATargetThatWasDeclaredForFlinksTypes() throws Exception {
        Cli.run(
                        folder,
                        GROWS
                                + """
                                CREATE TABLE hours (ws TIMESTAMP(3), v INT, PRIMARY KEY (ws) NOT ENFORCED) WITH ('connector' = 'changelog', 'path' = '${DIR}/hours');
                                INSERT INTO hours SELECT window_start, sum(v) FROM TABLE(TUMBLE(TABLE m, DESCRIPTOR(ts), INTERVAL '1' HOUR)) GROUP BY window_start, window_end;
                                """)
                .lines();

        assertThat(ChangeFiles.table(folder.resolve("hours"), "ws"))
                .map(row -> row.get("v").asInt())
                .containsExactlyInAnyOrder(11, 4, 16);
        assertThat(Cli.rejects(folder)).isEmpty();
    }

    @Test
    void anOperatorOfFlinksOverATableThatGrowsSendsWhatIsLateToTheRejects() throws Exception {
        assertThat(select(GROWS + "SELECT v, sum(v) OVER (ORDER BY ts) FROM m;"))
                .containsExactly("1,3", "16,23", "2,2", "4,7");
        assertThat(Cli.rejects(folder)).singleElement().asString().contains("expired", "00:20:00");
    }

    @Test
    void dateTruncCutsAnInstantByTheLocalDayAndTimeBucketInUtc() throws Exception {
        String instants =
                "SET 'table.local-time-zone' = 'Europe/Berlin';"
                        + GROWS.replace("TIMESTAMP(3)", "TIMESTAMP_LTZ(3)");
        Files.writeString(
                folder.resolve("m.jsonl"),
                Files.readString(folder.resolve("m.jsonl")).replace("\",", "Z\","));

        assertThat(
                        select(
                                instants
                                        + """
                                        SELECT 'trunc', CAST(d AS STRING), n FROM (SELECT date_trunc('day', ts) AS d, sum(v) AS n FROM m GROUP BY 1)
                                        UNION ALL SELECT 'bucket', CAST(d AS STRING), n FROM (SELECT time_bucket(INTERVAL '1' DAY, ts) AS d, sum(v) AS n FROM m GROUP BY d)
                                        UNION ALL SELECT 'scalar', CAST(date_trunc('day', ts) AS STRING), v FROM m WHERE v > 4;
                                        """))
                .containsExactly(
                        "bucket,2025-03-30 01:00:00.000,31",
                        "scalar,2025-03-30 00:00:00.000,8",
                        "scalar,2025-03-31 00:00:00.000,16",
                        "trunc,2025-03-30 00:00:00.000,15",
                        "trunc,2025-03-31 00:00:00.000,16");
    }
}
