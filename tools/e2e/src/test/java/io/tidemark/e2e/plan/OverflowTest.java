package io.tidemark.e2e.plan;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.e2e.support.Cli;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A value that does not fit its type costs its own window or row, and is never cut. */
class OverflowTest {
    private static final String FILE =
            "CREATE TABLE m (ts TIMESTAMP(3), k STRING, i BIGINT, d DOUBLE, x DECIMAL(38, 0)) WITH"
                    + " ('connector' = 'changelog', 'path' = '${DIR}/m.jsonl');";

    @TempDir Path folder;

    private static String row(int second, String partition, String fields) {
        return "{'ts':'2025-01-01 00:00:%02d','k':'%s',%s}".formatted(second, partition, fields);
    }

    private List<String> details() throws Exception {
        return Cli.rejects(folder).stream().map(reject -> reject.get("detail").asText()).toList();
    }

    @Test
    void everyAggregateThatCanOverflowRejectsItsOwnWindow() throws Exception {
        String nines = "'x':'" + "9".repeat(38) + "'";
        Checks.write(
                folder,
                row(1, "fits", "'d':1"),
                row(1, "decimal sum", nines),
                row(2, "decimal sum", nines),
                row(1, "decimal avg", nines),
                row(1, "sum", "'d':1e308"),
                row(2, "sum", "'d':1e308"),
                row(1, "var_pop", "'d':1e200"),
                row(2, "var_pop", "'d':-1e200"),
                row(1, "spread", "'d':1e308"),
                row(2, "spread", "'d':-1e308"),
                row(1, "irate", "'d':-1e308"),
                row(2, "irate", "'d':1e308"));

        assertThat(
                        Checks.select(
                                folder,
                                FILE
                                        + """
                                        CREATE STREAM s INTO a AS SELECT k, sum(x), avg(x), sum(d),
                                          var_pop(d) FILTER (WHERE k = 'var_pop'), spread(d) FILTER (WHERE k = 'spread'), irate(d)
                                        FROM m PARTITION BY k INTERVAL(1m);
                                        SELECT k FROM a;
                                        """))
                .containsExactly("fits");
        assertThat(details())
                .map(detail -> detail.replaceFirst(".*: (\\w+) in .* fit (.*?)\\..*", "$1 $2"))
                .containsExactlyInAnyOrder(
                        "sum 38 digits",
                        "avg 38 digits",
                        "sum DOUBLE",
                        "var_pop DOUBLE",
                        "spread DOUBLE",
                        "irate DOUBLE");
    }

    @Test
    void aResultThatFitsIsRightThoughAStepTowardsItWouldNot() throws Exception {
        Checks.write(
                folder,
                row(0, "a", "'d':-1e308"),
                row(4, "a", "'d':1e308"),
                row(8, "a", "'d':1e308"),
                row(20, "a", "'d':-1e308"),
                row(24, "a", "'d':1e308"));

        assertThat(
                        Checks.select(
                                folder,
                                FILE
                                        + """
                                        CREATE STREAM s INTO a AS SELECT twa(d) AS t, irate(d) AS r, percentile(d, 25) AS p, first(d * CASE WHEN SECOND(ts) < 10 THEN 1 ELSE -1 END) AS f
                                        FROM m INTERVAL(10s) FILL(LINEAR);
                                        SELECT t, r, p, f FROM a ORDER BY _wstart;
                                        """))
                .map(line -> List.of(line.split(",")).stream().map(Double::valueOf).toList())
                .containsExactly(
                        List.of(5e307, 0.0, 0.0, -1e308),
                        List.of(2.5e307, 2.5e307, -2.5e307, 0.0),
                        List.of(0.0, 5e307, -5e307, 1e308));
    }

    @Test
    void theChecksCompileUnderALocaleWithOtherDigits() throws Exception {
        Checks.write(folder, row(1, "a", "'i':2"));
        Locale usual = Locale.getDefault(Locale.Category.FORMAT);
        Locale.setDefault(Locale.Category.FORMAT, Locale.forLanguageTag("ar-EG-u-nu-arab"));
        try {
            assertThat(
                            Checks.select(
                                    folder,
                                    FILE
                                            + "CREATE STREAM s INTO a AS SELECT CAST(sum(i) AS INT)"
                                            + " AS v FROM m INTERVAL(1m); SELECT v FROM a;"))
                    .containsExactly("2");
        } finally {
            Locale.setDefault(Locale.Category.FORMAT, usual);
        }
    }

    @Test
    void anExpressionThatOverflowsIsRejectedAndNotWrappedAround() throws Exception {
        List<String> expressions =
                List.of(
                        "sum(i) * 4000000000",
                        "sum(i) + 9223372036854775000",
                        "-9223372036854775000 - sum(i)",
                        "CAST(sum(i) AS INT)",
                        "CAST(avg(i) AS SMALLINT)",
                        "CAST(sum(i) AS DECIMAL(5, 0))",
                        "CAST(sum(x) AS INT)",
                        "sum(x) * sum(x) * sum(x) * sum(x) * sum(x)",
                        "sum(CAST(i / 1000 AS INT) * 1000)");
        Checks.write(
                folder,
                row(1, "small", "'i':2,'x':2"),
                row(1, "large", "'i':3000000000,'x':3000000000"));
        StringBuilder script = new StringBuilder(FILE);
        for (int i = 0; i < expressions.size(); i++) {
            script.append(
                    "CREATE STREAM s%d INTO a%1$d AS SELECT k, %s AS v FROM m PARTITION BY k INTERVAL(1m);"
                            .formatted(i, expressions.get(i)));
        }
        script.append(
                String.join(
                        " UNION ALL ",
                        IntStream.range(0, expressions.size())
                                .mapToObj(i -> "SELECT k, CAST(v AS STRING) FROM a" + i)
                                .toList()));

        assertThat(Checks.select(folder, script.toString()))
                .hasSameSizeAs(expressions)
                .allMatch(line -> line.startsWith("small,"))
                .contains("small,8000000000", "small,9223372036854775002", "small,32");
        assertThat(details())
                .hasSameSizeAs(expressions)
                .allMatch(detail -> detail.contains("overflow"));
    }
}
