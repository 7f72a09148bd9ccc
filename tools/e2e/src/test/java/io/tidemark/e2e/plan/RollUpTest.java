package io.tidemark.e2e.plan;

import static io.tidemark.e2e.plan.Checks.check;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.e2e.support.Cli;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Windows are rolled up only into windows that hold each of them whole. */
class RollUpTest {
    private static final String TABLE =
            """
            SET 'table.local-time-zone' = '%s';
            CREATE TABLE m (ts TIMESTAMP_LTZ(3)) WITH ('connector' = 'changelog', 'path' = '${DIR:-.}/m.jsonl');
            """;
    private static final String SHORT =
            "CREATE STREAM short INTO a AS SELECT count(*) AS n FROM m INTERVAL(%s);\n";
    private static final String LONG =
            "CREATE STREAM long INTO b AS SELECT sum(n) AS n FROM a %s; SELECT n FROM b;";

    @TempDir Path folder;

    private static String script(String zone, String inner, String outer) {
        return TABLE.formatted(zone) + SHORT.formatted(inner) + LONG.formatted(outer);
    }

    @Test
    void daysInKolkataAreSummedFromHoursThatStartOnTheHalfHour() throws IOException {
        Instant midnight = Instant.parse("2025-05-31T18:30:00Z");
        Checks.write(
                folder,
                IntStream.range(0, 288)
                        .mapToObj(row -> "{'ts':'" + midnight.plusSeconds(600L * row) + "'}")
                        .toArray(String[]::new));

        assertThat(Cli.run(folder, script("Asia/Kolkata", "1h", "INTERVAL(1d)")).error(2))
                .contains("job.sql:4:1", "stream 'short'", "INTERVAL(1h, 30m)");
        assertThat(Checks.select(folder, script("Asia/Kolkata", "1h, 30m", "INTERVAL(1d)")))
                .containsExactly("144", "144");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
                    Asia/Kathmandu      | 1h  | INTERVAL(1n)              | 1h, 15m
                    Australia/Lord_Howe | 1h  | INTERVAL(1d)              | 30m
                    Europe/Berlin       | 6h  | INTERVAL(1d)              | 1h
                    Europe/Berlin       | 1d  | INTERVAL(24h)             | 24h
                    Europe/Berlin       | 1d  | INTERVAL(1w, 6h)          | 1d, 6h
                    Europe/Berlin       | 1w  | INTERVAL(1n)              | 1d
                    UTC                 | 7m  | INTERVAL(1h)              | 1m
                    UTC                 | 10m | INTERVAL(1h, 5m)          | 10m, 5m
                    UTC                 | 10m | INTERVAL(1h) SLIDING(15m) | 5m
                    UTC                 | 1h  | INTERVAL(10m)             | 10m
                    UTC                 | 3n  | INTERVAL(1y, 1n)          | 3n, 1n
                    Europe/Berlin       | 1h  | INTERVAL(1d)              |
                    Asia/Kolkata        | 30m | INTERVAL(1y)              |
                    UTC                 | 7m  | SESSION(_wstart, 1h)      |
                    """)
    void aRefusalNamesWindowsThatFit(String zone, String inner, String outer, @Nullable String fit)
            throws IOException {
        if (fit != null) {
            assertThat(check(folder, script(zone, inner, outer)).error(2))
                    .contains("INTERVAL(" + fit + ")");
        }
        assertThat(check(folder, script(zone, fit == null ? inner : fit, outer)).lines())
                .hasSize(1);
    }

    @Test
    void aViewAndAStreamWithoutAWindowHideNothing() throws IOException {
        String between =
                "CREATE VIEW v AS SELECT n + 1 AS n FROM a; CREATE STREAM sorted INTO s AS SELECT n"
                        + " FROM v;";

        assertThat(
                        check(
                                        folder,
                                        TABLE.formatted("UTC")
                                                + SHORT.formatted("7m")
                                                + between
                                                + LONG.replace("FROM a", "FROM s")
                                                        .formatted("INTERVAL(1h)"))
                                .error(2))
                .contains("stream 'short'");
    }

    @Test
    void aMovingWindowCountsWhereItStarts() throws IOException {
        assertThat(check(folder, script("UTC", "5m) SLIDING(1m", "INTERVAL(1h)")).lines())
                .hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "CREATE STREAM short INTO a AS SELECT count(*) AS n FROM m INTERVAL(1h); CREATE"
                        + " TOPIC hours AS SELECT _wstart AS hr, n FROM a;",
                "CREATE TABLE a (n BIGINT, hr TIMESTAMP_LTZ(3), PRIMARY KEY (hr) NOT ENFORCED) WITH"
                    + " ('connector' = 'changelog', 'topic' = 'hours'); CREATE STREAM short INTO a"
                    + " (hr, n) AS SELECT count(*) FROM m INTERVAL(1h);"
            })
    void theScriptsOfOneCommandAreCheckedAcrossTheirTopic(String statements) throws IOException {
        String writer = TABLE.formatted("UTC") + statements;
        String reader =
                Files.writeString(
                                folder.resolve("reader.sql"),
                                """
                                SET 'table.local-time-zone' = 'Asia/Kolkata';
                                CREATE TABLE a (hr TIMESTAMP_LTZ(3), n BIGINT) WITH ('connector' = 'changelog', 'topic' = 'hours');
                                """
                                        + LONG.formatted("INTERVAL(1d)"))
                        .toString();

        assertThat(check(folder, writer, reader).error(2))
                .contains("reader.sql:3:1", "INTERVAL(1h, 30m)");
        assertThat(Cli.run(folder, writer, reader).error(2)).contains("INTERVAL(1h, 30m)");
        assertThat(check(folder, writer.replace("(1h)", "(1h, 30m)"), reader).lines()).hasSize(2);
    }
}
