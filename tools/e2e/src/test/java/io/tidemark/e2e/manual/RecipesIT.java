package io.tidemark.e2e.manual;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.e2e.support.Child;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Manual;
import io.tidemark.e2e.support.ManualCommand;
import io.tidemark.e2e.support.Outcome;
import io.tidemark.e2e.support.Project;
import io.tidemark.e2e.support.Servers;
import io.tidemark.e2e.support.TestDatabase;
import io.tidemark.e2e.support.TestTopic;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs each recipe as its page shows it, and judges the targets by PostgreSQL's own queries. */
@Order(1)
class RecipesIT {
    private static final String REVENUE =
            """
            SELECT date_trunc('hour', placed, 'UTC'), p.category, sum(i.qty * i.price)
            FROM orders o JOIN order_items i ON i.order_id = o.id JOIN products p ON p.id = i.product_id
            WHERE o.status %s GROUP BY 1, 2
            """;

    @TempDir Path folder;
    private TestDatabase database;
    private Path script;
    private final Map<String, String> variables = new HashMap<>();

    @BeforeEach
    void createDatabase() throws SQLException {
        database = TestDatabase.create();
        script = folder.resolve(database.name() + ".sql");
        for (String side : List.of("DB", "DW")) {
            variables.put(side + "_URL", database.url());
            variables.put(side + "_USER", "postgres");
        }
        variables.put("SCRIPT", script.toString());
    }

    @AfterEach
    void closeDatabase() throws SQLException {
        database.close();
    }

    private void load(String tables) throws Exception {
        database.execute(Files.readString(Project.SQL.resolve("postgres/" + tables + ".sql")));
    }

    /** In the test's own process, which starts sooner than the page's command. */
    private Cli begin(String command, String... more) {
        List<String> arguments =
                new ArrayList<>(
                        List.of(
                                command,
                                script.toString(),
                                "-D",
                                "tidemark.kafka=" + Servers.kafka()));
        variables.forEach((name, value) -> arguments.addAll(List.of("-D", name + "=" + value)));
        arguments.addAll(List.of(more));
        return Cli.begin(arguments.toArray(String[]::new));
    }

    private Cli run(Recipe recipe) throws IOException {
        Files.writeString(script, recipe.script());
        Cli job = begin("run", "--state", folder.resolve("state").toString());
        job.until(() -> assertThat(job.err()).contains(": caught up"));
        return job;
    }

    private Outcome verified() {
        try (Cli verify = begin("verify")) {
            assertThat(verify.outcome().lines()).isEmpty();
            return verify.outcome();
        }
    }

    private void assertEqual(String target, String batch) throws SQLException {
        assertThat(database.rows(target)).isNotEmpty().isEqualTo(database.rows(batch));
    }

    @Test
    void theReadmesScriptKeepsTheOrdersOfEachDay() throws Exception {
        load("shop");
        try (Child job =
                ManualCommand.RUN_DAILY.start(
                        folder, variables, "-D", "table.local-time-zone=UTC")) {
            job.until(() -> assertThat(job.err()).contains("daily: caught up"));
            assertThat(database.rows("SELECT orders FROM daily")).containsExactly("6");
        }
    }

    @Test
    void revenueFollowsARefundAndThenAnEditOfItsFilter() throws Exception {
        load("shop");
        String target = "SELECT hr, category, revenue FROM revenue";
        try (Cli job = run(Recipe.REVENUE)) {
            database.execute(
                    "UPDATE orders SET status = 'refunded' WHERE placed < '2025-06-01 08:30Z'");
            job.until(() -> assertEqual(target, REVENUE.formatted("= 'paid'")));
        }

        Files.writeString(script, Files.readString(script).replace("= 'paid'", "<> 'new'"));
        Outcome check = ManualCommand.RECIPE_CHECK.run(folder, variables);
        assertThat(check.out()).as(Recipe.CHANGE.heading()).contains("refused", "--rebuild hourly");
        try (Child job = ManualCommand.RECIPE_REBUILD.start(folder, variables)) {
            job.until(() -> assertThat(job.err()).contains(": caught up"));
            assertEqual(target, REVENUE.formatted("<> 'new'"));
        }
    }

    @Test
    void aMetersHoursAddUpToItsDaysAcrossItsReplacement() throws Exception {
        load("utility");
        try (Cli job = run(Recipe.CONSUMPTION)) {
            job.until(
                    () ->
                            assertEqual(
                                    "SELECT d, meter_id, kwh FROM daily_use",
                                    """
                                    SELECT date_trunc('day', ts), meter_id, sum(CASE WHEN step < 0 THEN kwh ELSE step END)
                                    FROM (SELECT *, kwh - lag(kwh) OVER (ORDER BY ts) step FROM readings) r GROUP BY 1, 2
                                    """));
        }
    }

    @Test
    void aSilenceRaisesAnAlertWhichALateReadingWithdraws() throws Exception {
        database.execute(
                """
                CREATE TABLE readings (meter_id int, ts timestamptz, PRIMARY KEY (meter_id, ts));
                INSERT INTO readings VALUES (1, now() - interval '15 min'), (2, now() - interval '7 min')
                """);
        variables.put("BROKERS", Servers.kafka());
        try (Cli job = run(Recipe.SILENCE);
                Child alerts = ManualCommand.RECIPE_SUBSCRIBE.start(folder, variables)) {
            job.until(
                    () ->
                            assertThat(database.rows("SELECT meter_id FROM silences"))
                                    .containsExactly("1"));
            alerts.until(() -> assertThat(alerts.out()).contains("+I"));
            verified();

            database.execute("INSERT INTO readings VALUES (1, now() - interval '6 min')");

            job.until(() -> assertThat(database.rows("SELECT meter_id FROM silences")).isEmpty());
            alerts.until(() -> assertThat(alerts.out()).contains("-D"));
        }
    }

    @Test
    void aWholeDatabaseIsCopied() throws Exception {
        load("shop");
        try (Cli job = run(Recipe.DATABASE)) {
            for (String table : List.of("products", "orders", "order_items")) {
                assertEqual("SELECT * FROM copy." + table, "SELECT * FROM " + table);
            }
            assertThat(job.err()).doesNotContain("warning");
        }
    }

    @Test
    void aPurgeKeepsTheResultsAndTheCopyAndRejectsNothing() throws Exception {
        database.execute(
                """
                CREATE TABLE readings AS SELECT 1 meter_id, timestamp '2025-01-01' + n * interval '1 day' ts, n kwh
                FROM generate_series(0, 99) n;
                ALTER TABLE readings ADD PRIMARY KEY (meter_id, ts)
                """);
        try (Cli job = run(Recipe.PURGE)) {
            database.execute(Manual.matches("(?s)```pgsql\n(.*?)```", Recipe.PAGE).get(0));
            database.execute("DELETE FROM readings WHERE kwh = 90");

            job.until(
                    () ->
                            assertThat(
                                            database.number(
                                                    "SELECT count(*) FROM totals WHERE kwh = 90"))
                                    .isZero());
            assertThat(database.number("SELECT count(*) FROM totals WHERE kwh < 68")).isEqualTo(68);
            assertThat(database.number("SELECT count(*) FROM archive")).isEqualTo(100);
            assertThat(verified().err()).contains("68 not judged");
            assertThat(job.stop().err()).contains(" 0 expired").doesNotContain("reject");
        }
    }

    @Test
    void debeziumsMessagesAreSummed() throws Exception {
        TestTopic topic = new TestTopic(Servers.kafka(), Servers.freshName("payments")).create(1);
        variables.put("TOPIC", topic.name());
        // The base64 of 1250 and of 700, and 2025-06-01 08:00 in microseconds.
        String row = "{'id':%d,'paid':1748764800000000,'amount':'%s'}";
        String message = "{'before':%s,'after':%s,'op':'%s','source':{'connector':'postgresql'}}";
        topic.send(
                0,
                message.formatted(null, row.formatted(1, "BOI="), "c"),
                message.formatted(null, row.formatted(2, "BOI="), "c"),
                message.formatted(null, row.formatted(2, "Arw="), "u"));
        try (Cli job = run(Recipe.DEBEZIUM)) {
            job.until(
                    () ->
                            assertThat(database.rows("SELECT hr, amount FROM takings"))
                                    .containsExactly("2025-06-01 08:00:00,19.50"));
        }
    }

    @Test
    void aCsvFileIsSummedAndItsBadLineIsListedAndCountsAsAFault() throws Exception {
        Files.writeString(script, Recipe.CSV.script());
        Path file =
                Files.writeString(
                        folder.resolve("sales.csv"),
"""
ID,Sold,Amount
1,2025-06-01 08:00,2.50
2,2025-06-01 09:00,4
3,2025-06-02 08:00,many
""");
        variables.put("FILE", file.toString());

        ManualCommand.RECIPE_RUN.run(folder, variables).lines();

        assertThat(database.rows("SELECT d, amount FROM sales_by_day"))
                .containsExactly("2025-06-01 00:00:00,6.50");
        assertThat(ManualCommand.RECIPE_REJECTS.run(folder, variables).lines())
                .hasSize(2)
                .last()
                .asString()
                .contains("sales.csv:4", "many");
        Outcome verify = ManualCommand.RECIPE_VERIFY.run(folder, variables);
        assertThat(verify.err()).contains("1 equal", "lacks 1 rejected source row");
        assertThat(verify.status()).isOne();
    }
}
