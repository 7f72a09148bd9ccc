package io.tidemark.e2e.capture;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.TestTopic;
import java.sql.SQLException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A policy hides rows without an error, so they look deleted. */
class RowSecurityIT extends OnPostgres18 {
    private static final String HIDE = "ALTER TABLE m ENABLE ROW LEVEL SECURITY";

    @BeforeEach
    void createTable() throws SQLException {
        database.execute(
                """
                CREATE TABLE m (id int PRIMARY KEY, v text, n int, changed timestamptz DEFAULT now());
                INSERT INTO m VALUES (1, 'a'), (2, 'b')
                """);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "method=log",
                "method=trigger",
                "method=timestamp,cursor-column=changed",
                "method=id,cursor-column=id",
                "method=version,cursor-column=n",
                "method=flag,cursor-column=n",
                "startup=snapshot"
            })
    void everyMethodRefusesHiddenRowsAndNamesTheRemedy(String options) throws Exception {
        capture.copy(database, "m", options.split(",", -1));
        install().lines();
        database.execute("GRANT pg_write_all_data TO " + logInAsReader());
        database.execute(HIDE + "; CREATE POLICY few ON m USING (id = 1)");

        String refusal = Refusals.atStart(capture);
        assertThat(refusal).contains("row-level security", "BYPASSRLS");
        database.execute(Refusals.remedy(refusal));
        assertThat(Refusals.atStart(capture)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
                    CREATE POLICY p ON m FOR SELECT TO %s USING (true)                                            | false
                    CREATE POLICY p ON m USING (true); CREATE POLICY q ON m USING (id = 1)                        | false
                    CREATE POLICY p ON m USING (true); CREATE POLICY q ON m AS RESTRICTIVE USING (id = 1)         | true
                    CREATE POLICY p ON m TO postgres USING (true)                                                 | true
                    CREATE POLICY p ON m FOR UPDATE USING (true)                                                  | true
                    ALTER TABLE m OWNER TO %s                                                                     | false
                    ALTER TABLE m OWNER TO %s, FORCE ROW LEVEL SECURITY                                           | true
                    """)
    void onlyPoliciesThatCanHideARowAreRefused(String policies, boolean refused) throws Exception {
        capture.copy(database, "m", "startup=snapshot");
        database.execute(HIDE + "; " + policies.formatted(logInAsReader()));

        assertThat(Refusals.atStart(capture).contains("BYPASSRLS")).isEqualTo(refused);
    }

    /** The event trigger brings the policy after the checks, and before the first page. */
    @Test
    @Tag("long")
    void aPolicyThatComesDuringTheLogsSnapshotCostsNoRow() throws Exception {
        capture.copy(database, "m");
        database.execute(
                """
                ALTER TABLE m OWNER TO %s, FORCE ROW LEVEL SECURITY; GRANT CREATE ON DATABASE %s TO %1$s;
                CREATE FUNCTION hide() RETURNS event_trigger LANGUAGE plpgsql AS 'BEGIN %s; END';
                CREATE EVENT TRIGGER hide ON ddl_command_end WHEN TAG IN ('CREATE PUBLICATION') EXECUTE FUNCTION hide()
                """
                        .formatted(logInAsReader(), database.name(), HIDE));
        try (Cli job = capture.start()) {
            database.execute(Refusals.remedy(Refusals.of(job)));
            job.until(capture::assertCopies);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "method=timestamp,cursor-column=changed,compare-interval=1 ms",
                "method=trigger"
            })
    void aPolicyThatComesLaterDeletesNothing(String options) throws Exception {
        TestTopic copy = capture.copy(database, "m", options.split(",", -1));
        install().lines();
        database.execute("GRANT pg_write_all_data TO " + logInAsReader());
        try (Cli job = capture.start()) {
            job.until(capture::assertCopies);
            database.execute(HIDE + "; UPDATE m SET v = 'c', changed = now()");

            String refusal = Refusals.of(job);
            assertThat(copy.table()).containsExactly("1,a", "2,b");
            database.execute(Refusals.remedy(refusal));
            job.until(capture::assertCopies);
        }
    }
}
