package io.tidemark.e2e.manual;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.script.Script;
import io.tidemark.common.script.Secrets;
import io.tidemark.e2e.support.Child;
import io.tidemark.e2e.support.ManualCommand;
import io.tidemark.e2e.support.Project;
import io.tidemark.e2e.support.Servers;
import io.tidemark.e2e.support.TestDatabase;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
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

    @Test
    void theTutorialLeadsFromATableToAVerifiedTargetInFourStatementsAndWithoutKafka()
            throws Exception {
        follow(
                1,
                Map.of(),
                ManualCommand.ONE_JOB_INIT,
                ManualCommand.ONE_JOB_CHECK,
                ManualCommand.ONE_JOB_RUN,
                ManualCommand.ONE_JOB_VERIFY);

        assertThat(
                        Script.read(folder.resolve("job/sales.sql"), Map.of(), new Secrets())
                                .statements())
                .hasSizeLessThanOrEqualTo(4);
    }

    @Test
    void theTutorialsFourJobsGiveTheSame() throws Exception {
        follow(
                4,
                Map.of("BROKERS", Servers.kafka()),
                ManualCommand.TUTORIAL_INIT,
                ManualCommand.TUTORIAL_CHECK,
                ManualCommand.TUTORIAL_RUN,
                ManualCommand.TUTORIAL_VERIFY);
    }

    private void follow(
            int scripts,
            Map<String, String> more,
            ManualCommand init,
            ManualCommand check,
            ManualCommand run,
            ManualCommand verify)
            throws Exception {
        try (TestDatabase database = TestDatabase.create()) {
            database.execute(
                    """
                    CREATE TABLE sales (id int PRIMARY KEY, sold timestamp NOT NULL, zip_code int, status smallint, amount int);
                    INSERT INTO sales VALUES (1, '2025-01-01 08:01', 100, 1, 5), (2, '2025-01-01 08:02', 200, 1, 7), (3, '2025-01-01 09:00', 100, 2, 1)
                    """);
            Map<String, String> variables = new HashMap<>(more);
            variables.putAll(
                    Map.of(
                            "DB_URL",
                            database.url(),
                            "TABLE",
                            "sales",
                            "DB_USER",
                            Servers.GUARDED_USER,
                            "DB_PASSWORD",
                            Servers.PASSWORD));

            assertThat(init.run(folder, variables).lines()).hasSize(scripts);
            assertThat(check.run(folder, variables).lines()).hasSize(scripts);
            try (Child jobs =
                    run.start(folder, variables, "-D", "execution.checkpointing.interval=1s")) {
                jobs.until(
                        () ->
                                assertThat(
                                                database.rows(
                                                        "SELECT row_count, sum_amount, max_amount"
                                                                + " FROM sales_10m"))
                                        .containsExactly("1,1,1", "2,12,7"));
                assertThat(jobs.interrupt().err()).contains("stopped with savepoint");
            }
            assertThat(
                            database.rows(
                                    "SELECT attname FROM pg_attribute WHERE attrelid ="
                                            + " 'sales_10m'::regclass"))
                    .noneMatch(column -> column.matches(".*(zip|status).*"));
            assertThat(verify.run(folder, variables).status()).isZero();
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
