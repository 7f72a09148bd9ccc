package io.tidemark.e2e.plan;

import static io.tidemark.e2e.plan.AdviceTest.SUMS;
import static io.tidemark.e2e.plan.AdviceTest.TABLES;
import static io.tidemark.e2e.plan.AdviceTest.advisedIn;
import static io.tidemark.e2e.plan.AdviceTest.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.TargetDatabase;
import io.tidemark.e2e.support.TestDatabase;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What an error advises repairs a real target. */
class AdviceIT {
    @TempDir Path folder;

    private static String target(TargetDatabase database, String table, String query) {
        return "CREATE TABLE t (ts TIMESTAMP(3), v BIGINT, PRIMARY KEY (ts) NOT ENFORCED) WITH (%s); INSERT INTO t %s;"
                .formatted(database.options(database.url(), table), query);
    }

    @Test
    void aWindowJobThatStartsWithoutStateDeletesTheWindowsThatAreGone() throws Exception {
        try (TestDatabase source = TestDatabase.create();
                TargetDatabase database = new TargetDatabase(DatabaseProduct.POSTGRESQL)) {
            source.execute(
                    "CREATE TABLE m (id int PRIMARY KEY, ts timestamp(3), v int); ALTER TABLE m"
                            + " REPLICA IDENTITY FULL");
            source.execute(
                    "INSERT INTO m VALUES (1, '2025-01-01 01:00', 1), (2, '2025-01-01 02:00', 2)");
            String script =
                    "CREATE TABLE m (id INT PRIMARY KEY NOT ENFORCED, ts TIMESTAMP(3), v INT) WITH (%s);"
                                    .formatted(source.options("capture", "m"))
                            + SUMS
                            + target(database, "t", "SELECT * FROM a");
            String state = "--state=" + folder.resolve("state");
            try (Cli job = Cli.start(folder, script, state)) {
                job.until(() -> assertThat(database.rows("SELECT v FROM t")).hasSize(2));
            }
            source.execute("DELETE FROM m WHERE id = 1");
            database.execute("DELETE FROM tidemark_commits");

            assertThat(Cli.run(folder, script, state).error(1))
                    .contains(
                            "lacks commits",
                            "--resnapshot for each source and --rebuild for each stream");
            assertThat(advisedIn(Cli.run(folder, script, "--resnapshot", "m").error(2)))
                    .containsExactly("--rebuild sums");
            try (Cli job = Cli.start(folder, script, "--resnapshot", "m", "--rebuild", "sums")) {
                job.until(() -> assertThat(database.rows("SELECT v FROM t")).containsExactly("2"));
            }
        }
    }

    @Test
    void aTargetBehindAJoinMustBeEmptyForAStartWithoutState() throws Exception {
        try (TargetDatabase database = new TargetDatabase(DatabaseProduct.POSTGRESQL)) {
            String script = TABLES + target(database, "t", "SELECT * FROM joined");
            Checks.write(folder, row(1, 1), row(2, 2));
            Cli.run(folder, script).lines();
            Checks.write(folder, row(2, 2));

            assertThat(Cli.run(folder, script, "--resnapshot", "m").error(2))
                    .contains("sink 't'", "Empty it", "without the flags");
            database.execute("DELETE FROM t");
            Cli.run(folder, script).lines();

            assertThat(database.rows("SELECT v FROM t")).containsExactly("2");
        }
    }
}
