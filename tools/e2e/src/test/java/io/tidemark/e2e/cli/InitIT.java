package io.tidemark.e2e.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Outcome;
import io.tidemark.e2e.support.Servers;
import io.tidemark.e2e.support.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** {@code init}, and the pipelines that it writes. */
public class InitIT {
    @TempDir Path folder;

    private Outcome init(String url, String table, String... more) {
        return Cli.call(
                Stream.concat(
                                Stream.of(
                                        "init",
                                        url,
                                        table,
                                        "--to",
                                        folder.resolve("sql").toString()),
                                Stream.of(more))
                        .toArray(String[]::new));
    }

    private String ingestScript() throws IOException {
        return Files.readString(folder.resolve("sql/ingest.sql"));
    }

    private Cli run(List<String> scripts) {
        assertThat(
                        Cli.call(
                                        Stream.concat(Stream.of("check"), scripts.stream())
                                                .toArray(String[]::new))
                                .lines())
                .hasSameSizeAs(scripts);
        return Cli.begin(
                Stream.of(
                                List.of(
                                        "run",
                                        "--state",
                                        folder.resolve("state").toString(),
                                        "-D",
                                        "tidemark.kafka=" + Servers.kafka(),
                                        "-D",
                                        "tidemark.rejects.path=" + folder.resolve("rejects")),
                                scripts)
                        .flatMap(List::stream)
                        .toArray(String[]::new));
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MYSQL"})
    void aTableOfMixedCaseAndManyTypesGivesAPipelineThatRunsUnedited(DatabaseProduct product)
            throws Exception {
        try (TestDatabase database = TestDatabase.create(product)) {
            UnaryOperator<String> quoted = sql -> database.pick(sql, sql.replace('"', '`'));
            String table = "OrderLines" + Servers.freshName("");
            database.execute(
                    quoted.apply(
                            database.pick(
                                            """
                                            CREATE TABLE "%1$s" ("LineId" bigint PRIMARY KEY, "UpdatedAt" timestamp, "PlacedAt" timestamptz NOT NULL,
                                              "Unit Price" numeric(9, 2), "select" smallint, "Weight" real, "Ratio" double precision DEFAULT 0.5,
                                              "Paid" boolean DEFAULT true, "Note" text DEFAULT '北京', "Ref" uuid DEFAULT gen_random_uuid(),
                                              "Extra" jsonb DEFAULT '{}', "Day" date DEFAULT '2025-01-01', "At" time DEFAULT '08:00', "Raw" bytea DEFAULT 'x',
                                              "Tags" int[] DEFAULT '{1,2}', "Span" interval);
                                            """,
                                            """
                                            CREATE TABLE "%s" ("LineId" bigint unsigned PRIMARY KEY, "UpdatedAt" timestamp NULL, "PlacedAt" datetime(6) NOT NULL,
                                              "Unit Price" decimal(9, 2), "select" smallint, "Weight" float, "Ratio" double DEFAULT 0.5,
                                              "Paid" bit(1) DEFAULT 1, "Note" varchar(9) DEFAULT '北京', "Ref" enum('a', 'b') DEFAULT 'b',
                                              "Extra" json DEFAULT ('{}'), "Day" date DEFAULT '2025-01-01', "At" time DEFAULT '08:00', "Raw" varbinary(4) DEFAULT 'x',
                                              "Tags" set('a', 'b') DEFAULT 'a,b', "Span" point)
                                            """)
                                    .formatted(table)));
            String insert =
                    quoted.apply(
                            "INSERT INTO \""
                                    + table
                                    + "\" (\"LineId\", \"PlacedAt\", \"Unit Price\", \"select\","
                                    + " \"Weight\") VALUES ");
            database.execute(
                    insert
                            + "(1, '2025-01-01 08:01', 1.25, 1, 0.5), (2, '2025-01-01 08:02', 2.75,"
                            + " 2, 1.5), (3, '2025-01-01 08:11', 9, 3, 2)");

            Outcome written = init(database.url(), table);

            assertThat(written.lines()).hasSize(4);
            assertThat(written.err()).contains("method 'log'.").doesNotContain("left out");
            // As a shell expands the tutorial's pattern.
            List<String> scripts = written.lines().stream().sorted().toList();
            try (Cli jobs = run(scripts)) {
                String stem = table.replace("OrderLines", "order_lines");
                String result =
                        "SELECT row_count, min_unit_price, max_unit_price, sum_unit_price,"
                                + " CAST(avg_weight * 10 AS DECIMAL(9)) FROM "
                                + stem
                                + "_10m";
                database.execute(insert + "(4, '2025-01-01 09:00', 0, 0, 0)");
                jobs.until(
                        () ->
                                assertThat(database.rows(result))
                                        .containsExactly(
                                                "1,0.00,0.00,0.00,0",
                                                "1,9.00,9.00,9.00,20",
                                                "2,1.25,2.75,4.00,10"));
                database.execute(
                        quoted.apply("DELETE FROM \"" + table + "\" WHERE \"LineId\" IN (1, 3)"));
                jobs.until(
                        () ->
                                assertThat(database.rows(result))
                                        .containsExactly(
                                                "1,0.00,0.00,0.00,0", "1,2.75,2.75,2.75,15"));
                assertThat(
                                Cli.call(
                                                Stream.concat(
                                                                Stream.of(
                                                                        "verify",
                                                                        "-D",
                                                                        "tidemark.kafka="
                                                                                + Servers.kafka()),
                                                                scripts.stream())
                                                        .toArray(String[]::new))
                                        .status())
                        .isZero();
                assertThat(jobs.stop().err()).doesNotContain("rejected");
            }
        }
    }

    @Test
    void aTableWithoutATimestampIsCopiedAndItsNamesStayNames() throws Exception {
        try (TestDatabase database = TestDatabase.create()) {
            String table = "it's ${X}`; --";
            database.execute(
                    "CREATE TABLE \""
                            + table
                            + "\" (id int PRIMARY KEY, \"a`${Y}' -- b\" text, \"two\n"
                            + "lines\" int); INSERT INTO \""
                            + table
                            + "\" VALUES (1, 'one')");
            String name = Servers.freshName("odd");

            Outcome written = init(database.url(), table, "--name", name);

            assertThat(written.err())
                    .contains(
                            "method 'trigger'.",
                            "'log' would be best, but",
                            "'two lines' has a line break");
            try (Cli jobs = run(written.lines())) {
                jobs.until(
                        () ->
                                assertThat(database.rows("SELECT * FROM " + name + "_copy"))
                                        .singleElement()
                                        .asString()
                                        .startsWith("1,one,"));
            }
            assertThat(init(database.url(), table).error(2)).contains("ingest.sql exists", "--to");
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
                    POSTGRESQL | created timestamp, updated_at timestamp | timestamp | 'cursor-column' = 'updated_at'
                    POSTGRESQL | created timestamp, version int          | version   | 'cursor-column' = 'version'
                    POSTGRESQL | created timestamp                       | id        | 'compare-interval' = '1 min'
                    MYSQL      | seen timestamp ON UPDATE now()          | timestamp | 'cursor-column' = 'seen'
                    """,
            quoteCharacter = '"')
    void aUserWhoMayOnlyReadGetsTheBestWayToPoll(
            DatabaseProduct product, String columns, String method, String option)
            throws Exception {
        try (TestDatabase database = TestDatabase.create(product)) {
            String user = database.createUser();
            database.execute(
                    "CREATE TABLE t (id int PRIMARY KEY, "
                            + columns
                            + "); GRANT SELECT ON t TO "
                            + user
                            + database.pick("", "; GRANT PROCESS ON *.* TO " + user));

            Outcome written =
                    init(
                            database.url()
                                    + (database.url().contains("?") ? "&" : "?")
                                    + "password="
                                    + Servers.PASSWORD,
                            "t",
                            "--user",
                            user);

            assertThat(written.err())
                    .contains("method '" + method + "'.", "may not install triggers")
                    .doesNotContain(Servers.PASSWORD);
            assertThat(ingestScript().replaceAll(" +", " "))
                    .contains(option, "${DB_USER:-" + user + "}")
                    .doesNotContain(Servers.PASSWORD);
        }
    }

    @Test
    void mySqlFallsBackOnTriggersIfTheLogCannotNameTheTable() throws Exception {
        try (TestDatabase database = TestDatabase.create(DatabaseProduct.MYSQL)) {
            database.execute("CREATE TABLE `电表` (id int PRIMARY KEY)");

            assertThat(init(database.url(), "电表").err()).contains("method 'trigger'.");
        }
    }

    @Test
    void whatCannotBeCapturedIsRefusedAndNothingIsWritten() throws Exception {
        try (TestDatabase database = TestDatabase.create()) {
            database.execute(
                    "CREATE TABLE keyless (id int); CREATE TABLE odd (id int PRIMARY KEY)");

            assertThat(init(database.url(), "Keyless").error(1))
                    .contains("no table Keyless", "letter case");
            assertThat(init(database.url(), "keyless").error(1))
                    .contains("no primary key", "ADD PRIMARY KEY");

            assertThat(
                            init(
                                            database.url() + "?password=wrong-5ecret",
                                            "odd",
                                            "--user",
                                            Servers.GUARDED_USER)
                                    .error(1))
                    .contains("refused the login", "DB_PASSWORD")
                    .doesNotContain("5ecret");
            database.execute("CREATE TABLE t (id int PRIMARY KEY); CREATE TABLE t_copy (id int)");
            assertThat(init(database.url(), "t").error(1)).contains("t_copy exists", "--name");
            assertThat(init("jdbc:oracle:thin:@h", "t").error(2)).contains("jdbc:postgresql://");
            assertThat(folder).isEmptyDirectory();
        }
    }
}
