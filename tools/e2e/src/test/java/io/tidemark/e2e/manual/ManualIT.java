package io.tidemark.e2e.manual;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.e2e.support.Child;
import io.tidemark.e2e.support.ManualCommand;
import io.tidemark.e2e.support.Project;
import io.tidemark.e2e.support.Servers;
import io.tidemark.e2e.support.TestDatabase;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Follows pages of the manual in a shell. Other tests run the commands of their own subject. */
@Order(1)
class ManualIT {
    @TempDir Path folder;

    @Test
    void theExamplesAreCheckedAndOneRunsOnItsFile() throws Exception {
        assertThat(ManualCommand.CHECK_EXAMPLES.run(folder, Map.of()).lines()).hasSize(4);
        assertThat(ManualCommand.CHECK_EDIT.run(folder, Map.of()).lines()).isNotEmpty();
        assertThat(ManualCommand.RUN_FILE_EXAMPLE.run(folder, Map.of()).lines()).hasSize(5);
    }

    @Test
    void theTutorialLeadsFromATableToAVerifiedTarget() throws Exception {
        try (TestDatabase database = TestDatabase.create()) {
            database.execute(
                    """
                    CREATE TABLE sales (id int PRIMARY KEY, sold timestamp NOT NULL, amount int);
                    INSERT INTO sales VALUES (1, '2025-01-01 08:01', 5), (2, '2025-01-01 08:02', 7), (3, '2025-01-01 09:00', 1)
                    """);
            Map<String, String> variables =
                    Map.of(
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

            assertThat(ManualCommand.TUTORIAL_INIT.run(folder, variables).lines()).hasSize(4);
            assertThat(ManualCommand.TUTORIAL_CHECK.run(folder, variables).lines()).hasSize(4);
            try (Child jobs =
                    ManualCommand.TUTORIAL_RUN.start(
                            folder, variables, "-D", "execution.checkpointing.interval=1s")) {
                jobs.until(
                        () ->
                                assertThat(
                                                database.rows(
                                                        "SELECT row_count, max_amount FROM"
                                                                + " sales_10m"))
                                        .containsExactly("1,1", "2,7"));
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
