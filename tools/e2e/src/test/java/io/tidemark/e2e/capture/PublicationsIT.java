package io.tidemark.e2e.capture;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.e2e.support.CaptureJob;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.TestDatabase;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A publication must give us every change, and must never fail the application's writes. */
class PublicationsIT extends OnPostgres18 {
    private static final String TABLE =
            "CREATE TABLE m (id int PRIMARY KEY, v text); INSERT INTO m VALUES (1, 'a');";
    private static final String STORED =
            "ALTER TABLE m ADD g int GENERATED ALWAYS AS (id * 2) STORED";

    @Test
    void aStoredGeneratedColumnFailsNoWriteAndCanBeDeclared() throws Exception {
        database.execute(TABLE + STORED);
        capture.copy(database, "m");
        install().lines();
        database.execute("UPDATE m SET v = 'b'");
        capture.copy(
                database, "m", CaptureJob.ID_AND_V + ", g INT", "SELECT * FROM m", new String[0]);
        try (Cli job = capture.start()) {
            capture.awaitSnapshots(job);
            database.execute("INSERT INTO m VALUES (2, 'c'); UPDATE m SET id = 3 WHERE id = 1");
            job.until(capture::assertCopies);
        }
    }

    @Test
    @Tag("long")
    void anOlderPublicationLearnsToPublishGeneratedColumns() throws Exception {
        database.execute(TABLE + STORED);
        capture.copy(database, "m");
        capture.catchUp();
        database.execute(
                "ALTER PUBLICATION " + publication() + " SET (publish_generated_columns = none)");
        try (Cli job = capture.start()) {
            job.until(() -> database.execute("UPDATE m SET v = 'b'"));
            job.until(capture::assertCopies);
        }
    }

    @Test
    void aVirtualColumnUnderAFullIdentityTakesTheTableOutOfThePublication() throws Exception {
        database.execute(TABLE + "ALTER TABLE m REPLICA IDENTITY FULL");
        capture.copy(database, "m");
        try (Cli job = capture.startAndCatchUp()) {
            database.execute("ALTER TABLE m ADD g int GENERATED ALWAYS AS (id * 2)");
            String refusal = Refusals.of(job);
            database.execute("UPDATE m SET v = 'writable'");
            database.execute(Refusals.remedy(refusal));
            job.until(capture::assertCopies);
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
                    CREATE TABLE m (id int PRIMARY KEY DEFERRABLE, v text, g int GENERATED ALWAYS AS (id)) | virtual column 'g'
                    CREATE TABLE m (id int PRIMARY KEY DEFERRABLE, v text) PARTITION BY HASH (id) | deferrable
                    CREATE TABLE m (id int PRIMARY KEY DEFERRABLE, v text NOT NULL UNIQUE, w text); ALTER TABLE m REPLICA IDENTITY USING INDEX m_v_key; CREATE PUBLICATION theirs FOR TABLE m (id, v) | publication theirs
                    CREATE TABLE m (id int PRIMARY KEY DEFERRABLE, v text NOT NULL UNIQUE, g int GENERATED ALWAYS AS (id) STORED); ALTER TABLE m REPLICA IDENTITY USING INDEX m_v_key; CREATE PUBLICATION theirs FOR ALL TABLES | publication theirs
                    """)
    void wholeRowsAreNeverAdvisedWhereTheyWouldFailWrites(String table, String cause)
            throws Exception {
        database.execute(table);
        capture.copy(database, "m");

        assertThat(Refusals.atStart(capture)).contains(cause, "'trigger'").doesNotContain("Run ");
        assertThat(install().error(1)).contains(cause);
        database.execute("UPDATE m SET v = 'writable'");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ADD PRIMARY KEY (id) DEFERRABLE",
                "ADD PRIMARY KEY (id), REPLICA IDENTITY NOTHING"
            })
    void installPublishesNoTableThatLacksAReplicaIdentity(String key) throws Exception {
        database.execute("CREATE TABLE m (id int, v text); ALTER TABLE m " + key);
        capture.copy(database, "m");

        install().lines();
        database.execute("UPDATE m SET v = 'writable'");
    }

    @Test
    void anUnloggedPartitionIsRefused() throws Exception {
        database.execute(
                """
                CREATE TABLE m (id int PRIMARY KEY, v text) PARTITION BY RANGE (id); CREATE UNLOGGED TABLE p PARTITION OF m DEFAULT
                """);
        capture.copy(database, "m");

        String refusal = Refusals.atStart(capture);
        assertThat(refusal).contains("public.p is unlogged");
        database.execute(Refusals.remedy(refusal));
        assertThat(Refusals.atStart(capture)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
                    SET (publish = 'insert, update, truncate')  | leaves out deletes
                    SET (publish = 'insert, update, delete')    | leaves out truncates
                    SET TABLE m WHERE (id > 1)                  | row filter
                    SET TABLE m (id, v)                         | column list
                    SET (publish_via_partition_root = false)    | under its partitions' names
                    SET (publish_generated_columns = none)      | generated columns
                    """)
    void aPublicationThatAnAdministratorMadeOtherwiseIsRefused(String edit, String cause)
            throws Exception {
        database.execute(
                """
                CREATE TABLE m (id int PRIMARY KEY, v text, g int GENERATED ALWAYS AS (id) STORED) PARTITION BY RANGE (id);
                CREATE TABLE p PARTITION OF m DEFAULT; ALTER TABLE m REPLICA IDENTITY FULL; ALTER TABLE p REPLICA IDENTITY FULL
                """);
        capture.copy(database, "m");
        install().lines();
        logInAsReader();
        database.execute("ALTER PUBLICATION " + publication() + " " + edit);

        String refusal = Refusals.atStart(capture);
        assertThat(refusal).contains(cause);
        database.execute(Refusals.remedy(refusal));
        assertThat(Refusals.atStart(capture)).isEmpty();
        database.execute("INSERT INTO m VALUES (1, 'a'); UPDATE m SET v = 'writable'");
    }

    @Test
    @Tag("long")
    void anIdentityThatLosesTheKeyStopsTheTable() throws Exception {
        database.execute(TABLE + "ALTER TABLE m ALTER v SET NOT NULL, ADD UNIQUE (v)");
        capture.copy(database, "m");
        try (Cli job = capture.start()) {
            job.until(capture::assertCopies);
            database.execute(
                    "ALTER TABLE m REPLICA IDENTITY USING INDEX m_v_key; UPDATE m SET id = 2");
            database.execute(Refusals.remedy(Refusals.of(job)));
            job.until(capture::assertCopies);
        }
    }

    /** Before version 18, the server then fails each attempt to read the slot. */
    @Test
    @Tag("long")
    void aPublicationThatIsDroppedIsMadeAgain() throws Exception {
        try (TestDatabase older = TestDatabase.create()) {
            older.execute(TABLE);
            capture.copy(older, "m");
            try (Cli job = capture.start()) {
                capture.awaitSnapshots(job);
                String name = older.rows("SELECT pubname FROM pg_publication").get(0);
                older.execute("DROP PUBLICATION " + name + "; DELETE FROM m");

                job.until(capture::assertCopies);
            }
        }
    }

    @Test
    @Tag("long")
    void aPublicationThatIsNarrowedLaterStopsTheTableUntilItIsWidened() throws Exception {
        database.execute(TABLE);
        capture.copy(database, "m");
        try (Cli job = capture.start()) {
            job.until(capture::assertCopies);
            database.execute("ALTER PUBLICATION " + publication() + " SET (publish = 'insert')");
            database.execute("DELETE FROM m; INSERT INTO m VALUES (2, 'b')");

            String refusal = Refusals.of(job);
            assertThat(refusal).contains("leaves out updates, deletes");
            database.execute(Refusals.remedy(refusal));
            job.until(capture::assertCopies);
        }
    }
}
