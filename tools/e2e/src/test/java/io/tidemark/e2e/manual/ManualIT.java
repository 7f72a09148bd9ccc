package io.tidemark.e2e.manual;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.script.Script;
import io.tidemark.common.script.Secrets;
import io.tidemark.e2e.support.Browser;
import io.tidemark.e2e.support.Child;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Leftovers;
import io.tidemark.e2e.support.ManualCommand;
import io.tidemark.e2e.support.Outcome;
import io.tidemark.e2e.support.Project;
import io.tidemark.e2e.support.Servers;
import io.tidemark.e2e.support.TestDatabase;
import io.tidemark.sandbox.Ports;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Map;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Follows pages of the manual in a shell. Other tests run the commands of their own subject. */
@Order(1)
class ManualIT {
    @TempDir Path folder;

    @Test
    void theExampleOnAFileIsCheckedAndRuns() throws Exception {
        assertThat(ManualCommand.CHECK_EDIT.run(folder, Map.of()).lines()).isNotEmpty();
        assertThat(ManualCommand.RUN_FILE_EXAMPLE.run(folder, Map.of()).lines()).hasSize(5);
    }

    private static Map<String, String> createSales(TestDatabase database) throws SQLException {
        database.execute(
"""
CREATE TABLE sales (id int PRIMARY KEY, sold timestamp, zip_code int, status smallint, amount int);
INSERT INTO sales VALUES (1, '2025-01-01 08:01', 100, 1, 5), (2, '2025-01-01 08:02', 200, 1, 7),
  (3, '2025-01-01 09:00', 100, 2, 1)
""");
        return Map.of(
                "DB_URL",
                database.url(),
                "TABLE",
                "sales",
                "DB_USER",
                Servers.GUARDED_USER,
                "DB_PASSWORD",
                Servers.PASSWORD,
                "BROKERS",
                Servers.kafka());
    }

    private static void assertSums(TestDatabase database) throws SQLException {
        assertThat(database.rows("SELECT row_count, sum_amount, max_amount FROM sales_10m"))
                .containsExactly("1,1,1", "2,12,7");
    }

    @Test
    void theTutorialLeadsFromATableToARepairedTargetAndLeavesNothingElseBehind() throws Exception {
        try (TestDatabase database = TestDatabase.create()) {
            Map<String, String> variables = createSales(database);
            assertThat(ManualCommand.ONE_JOB_INIT.run(folder, variables).lines()).hasSize(1);
            assertThat(
                            Script.read(folder.resolve("job/sales.sql"), Map.of(), new Secrets())
                                    .statements())
                    .hasSizeLessThanOrEqualTo(4);
            assertThat(ManualCommand.ONE_JOB_CHECK.run(folder, variables).lines()).hasSize(1);
            try (Child job = ManualCommand.ONE_JOB_RUN.start(folder, variables)) {
                job.until(
                        () ->
                                assertThat(job.err())
                                        .contains(
                                                "scanned table public.sales: 3 rows",
                                                ": caught up"));
                job.until(() -> assertSums(database));
                watch(job, database, variables);

                database.execute("DELETE FROM sales_10m WHERE row_count = 2");
                Outcome damaged =
                        ManualCommand.ONE_JOB_VERIFY.run(folder, variables, "--settle", "0");
                assertThat(damaged.err()).contains("1 missing", "add --repair");
                assertThat(
                                ManualCommand.ONE_JOB_REPAIR
                                        .run(folder, variables, "--settle", "0")
                                        .lines())
                        .isEmpty();
                assertSums(database);

                assertThat(ManualCommand.ONE_JOB_REMOVE.run(folder, variables).error(1))
                        .contains("runs, so nothing is removed");
                assertThat(job.interrupt().err()).contains("stopped with savepoint");
            }
            assertThat(ManualCommand.ONE_JOB_LIST.run(folder, variables).lines()).hasSize(7);
            assertThat(Leftovers.in(database)).hasSize(6);
            assertThat(ManualCommand.ONE_JOB_REMOVE.run(folder, variables).lines()).hasSize(7);
            assertThat(Leftovers.in(database)).isEmpty();
            assertThat(folder.resolve("state")).isEmptyDirectory();
            assertSums(database);
            assertThat(
                            database.rows(
                                    "SELECT attname FROM pg_attribute WHERE attrelid ="
                                            + " 'sales_10m'::regclass"))
                    .noneMatch(column -> column.matches(".*(zip|status).*"));
        }
    }

    private void watch(Child job, TestDatabase database, Map<String, String> variables)
            throws Exception {
        database.execute("INSERT INTO sales VALUES (4, NULL, 100, 1, 9)");
        job.until(() -> assertThat(job.err()).contains("is rejected as malformed"));
        job.until(() -> assertThat(Cli.rejects(folder.resolve("state"))).hasSize(1));
        assertThat(ManualCommand.ONE_JOB_STATUS.run(folder, variables).lines())
                .last()
                .asString()
                .matches("sales +RUNNING +yes .* 1 +[\\d,]+ .*B");
        assertThat(ManualCommand.ONE_JOB_REJECTS.run(folder, variables).lines())
                .hasSize(3)
                .last()
                .asString()
                .matches("sales .* malformed +1 .*NULL.*");
        try (Child serve =
                        ManualCommand.ONE_JOB_SERVE.start(
                                folder,
                                variables,
                                "--port",
                                "0",
                                "-D",
                                "bootstrap.servers=127.0.0.1:" + Ports.free());
                Browser browser = new Browser()) {
            serve.until(() -> assertThat(serve.out()).contains("ready: "));
            browser.open(serve.out().replace("ready: ", "").strip());
            browser.awaitTexts(".job[data-job='sales'] .rejected.alarm dd", "1");
            browser.awaitTexts(
                    ".targets .place[data-kind='table'][data-name='sales_10m']", "sales_10m");
        }
        database.execute("DELETE FROM sales WHERE id = 4");
    }

    @Test
    void theTutorialsFourJobsGiveTheSameAndCatchUpInTurn() throws Exception {
        try (TestDatabase database = TestDatabase.create()) {
            Map<String, String> variables = createSales(database);
            assertThat(ManualCommand.TUTORIAL_INIT.run(folder, variables).lines()).hasSize(4);
            try (Child jobs = ManualCommand.TUTORIAL_RUN.start(folder, variables)) {
                jobs.until(
                        () ->
                                assertThat(jobs.err())
                                        .containsSubsequence(
                                                "ingest: caught up",
                                                "watermark: caught up",
                                                "window: caught up",
                                                "merge: caught up"));
                jobs.until(() -> assertSums(database));
                assertThat(jobs.interrupt().err()).contains("stopped with savepoint");
            }
            assertThat(ManualCommand.TUTORIAL_VERIFY.run(folder, variables).status()).isZero();
        }
    }

    @Test
    void thePrintedTriggersCanBeInstalledAndRemoved() throws Exception {
        try (TestDatabase database = TestDatabase.create()) {
            database.execute(Files.readString(Project.SQL.resolve("postgres/orders.sql")));
            Map<String, String> variables = Map.of("DB_URL", database.url());
            String triggers = "SELECT count(*) FROM pg_trigger WHERE tgname LIKE 'tidemark%'";

            database.execute(
                    String.join("\n", ManualCommand.PRINT_TRIGGERS.run(folder, variables).lines()));
            assertThat(database.number(triggers)).isPositive();

            ManualCommand.REMOVE_TRIGGERS.run(folder, variables).lines();
            assertThat(database.number(triggers)).isZero();
        }
    }
}
