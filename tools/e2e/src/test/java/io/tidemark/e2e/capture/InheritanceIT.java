package io.tidemark.e2e.capture;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.e2e.support.Cli;
import java.sql.SQLException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A query of a table also reads the tables that inherit from it. */
class InheritanceIT extends OnPostgres18 {
    private static final String CHILD =
            "CREATE TABLE c () INHERITS (m); INSERT INTO c VALUES (2, 'child')";

    @BeforeEach
    void createParent() throws SQLException {
        database.execute(
                """
                CREATE TABLE m (id int PRIMARY KEY, v text, changed timestamptz DEFAULT now());
                INSERT INTO m VALUES (1, 'parent')
                """);
    }

    @ParameterizedTest
    @ValueSource(strings = {"method=log", "method=trigger"})
    void aParentIsRefusedBeforeAnythingIsInstalled(String method) throws Exception {
        database.execute(CHILD);
        capture.copy(database, "m", method);

        assertThat(Refusals.atStart(capture)).contains("public.c inherits from", "'timestamp'");
        assertThat(install().error(1)).contains("public.c inherits from");
        database.execute("UPDATE m SET v = 'writable'");
        assertThat(database.rows("SELECT oid FROM pg_publication UNION SELECT oid FROM pg_trigger"))
                .isEmpty();
    }

    @Test
    void aChildThatComesLaterStopsTheTable() throws Exception {
        capture.copy(database, "m");
        try (Cli job = capture.start()) {
            job.until(capture::assertCopies);
            database.execute(CHILD + "; UPDATE m SET v = 'writable'");

            assertThat(Refusals.of(job)).contains("public.c inherits from");
        }
    }

    @Test
    void pollingFollowsChildrenUntilTwoRowsShareAKey() throws Exception {
        database.execute("INSERT INTO m VALUES (10, 'parent')");
        capture.copy(database, "m", "method=id", "cursor-column=id");
        try (Cli job = capture.start()) {
            job.until(capture::assertCopies);
            database.execute(CHILD);
            job.until(capture::assertCopies);

            database.execute("CREATE TABLE d () INHERITS (c); INSERT INTO d VALUES (2, 'twin')");
            assertThat(Refusals.of(job)).contains("more than one row with the key (2)");
        }
    }

    @Test
    void aKeyThatRepeatsAcrossTheEndOfAPageIsFound() throws Exception {
        database.execute(
                """
                INSERT INTO m SELECT generate_series(2, 300);
                CREATE TABLE c () INHERITS (m); INSERT INTO c VALUES (256, 'twin')
                """);
        capture.copy(database, "m", "startup=snapshot");

        assertThat(capture.refusal()).contains("more than one row with the key (256)");
    }
}
