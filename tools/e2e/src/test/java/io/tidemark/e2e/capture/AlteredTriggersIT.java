package io.tidemark.e2e.capture;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.TestDatabase;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Triggers and logs that are not as we made them, and tables that have changed under them. */
class AlteredTriggersIT extends OnPostgres18 {
    private String log;

    private void installOnPartitions() throws Exception {
        database.execute(
                """
                CREATE TABLE m (id int PRIMARY KEY, v text) PARTITION BY RANGE (id);
                CREATE TABLE p PARTITION OF m DEFAULT; INSERT INTO m VALUES (1, 'a')
                """);
        capture.copy(database, "m", "method=trigger");
        install().lines();
        log = database.rows("SELECT DISTINCT tgname FROM pg_trigger").get(0);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    CREATE OR REPLACE TRIGGER @ AFTER INSERT OR UPDATE ON m FOR EACH ROW EXECUTE FUNCTION @()                       | every insert, update and delete
                    CREATE OR REPLACE TRIGGER @ AFTER INSERT OR DELETE OR UPDATE OF id ON m FOR EACH ROW EXECUTE FUNCTION @()       | every insert, update and delete
                    CREATE OR REPLACE TRIGGER @ AFTER INSERT OR DELETE OR UPDATE ON m FOR EACH ROW WHEN (false) EXECUTE FUNCTION @() | every insert, update and delete
                    ALTER TABLE p DISABLE TRIGGER @                                                                                 | disabled
                    CREATE OR REPLACE FUNCTION @() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER AS 'BEGIN RETURN NULL; END'    | function has been edited
                    ALTER FUNCTION @ SECURITY INVOKER                                                                               | function has been edited
                    ALTER FUNCTION @ OWNER TO pg_monitor                                                                            | may not insert
                    ALTER TABLE @ SET UNLOGGED                                                                                      | unlogged
                    ALTER TABLE @ ALTER tidemark_id SET CACHE 20                                                                    | one by one
                    ALTER TABLE @ ALTER tidemark_time DROP DEFAULT                                                                  | other columns
                    ALTER TABLE @ ADD extra int                                                                                     | other columns
                    ALTER TABLE @ ADD UNIQUE (id)                                                                                   | constraint
                    ALTER TABLE @ FORCE ROW LEVEL SECURITY                                                                          | row-level security
                    """)
    void whatAnAdministratorMadeOtherwiseIsRefusedUntilItIsInstalledAgain(String edit, String cause)
            throws Exception {
        installOnPartitions();
        database.execute("GRANT pg_write_all_data TO " + logInAsReader());
        assertThat(Refusals.atStart(capture)).isEmpty();
        database.execute(
                edit.replace("@", log)
                        + (edit.contains("REPLACE TRIGGER")
                                ? "; ALTER TABLE m ENABLE ALWAYS TRIGGER " + log
                                : ""));

        assertThat(Refusals.atStart(capture)).contains(cause, "capture install");
        database.execute(
                Cli.call("capture", "install", "--print", capture.save().toString()).out());
        assertThat(Refusals.atStart(capture)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    CREATE TRIGGER @_u BEFORE INSERT ON m FOR EACH ROW DO 0                                      | @_u
                    CREATE TRIGGER @_u AFTER UPDATE ON m FOR EACH ROW INSERT INTO @ (id) SELECT NEW.id WHERE 0   | @_u
                    ALTER TABLE @ ENGINE = MyISAM                                                                | InnoDB
                    ALTER TABLE @ ADD UNIQUE (id)                                                                | constraint
                    """)
    void soItIsOnMySql(String edit, String cause) throws Exception {
        try (TestDatabase mysql = TestDatabase.create(DatabaseProduct.MYSQL)) {
            mysql.execute("CREATE TABLE m (id int PRIMARY KEY, v text)");
            capture.copy(mysql, "m", "method=trigger");
            install().lines();
            assertThat(Refusals.atStart(capture)).isEmpty();
            log = mysql.rows("SHOW TABLES LIKE 'tidemark%'").get(0);
            mysql.execute(
                    ((edit.contains("TRIGGER") ? "DROP TRIGGER @_u; " : "") + edit)
                            .replace("@", log));

            assertThat(Refusals.atStart(capture))
                    .contains(cause.replace("@", log), "capture install");
            install().lines();
            assertThat(Refusals.atStart(capture)).isEmpty();
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ALTER TABLE m RENAME id TO number",
                "DROP TABLE @",
                "ALTER SCHEMA public RENAME TO other; SET search_path = other"
            })
    void noEditMakesTheTriggerFailAWrite(String edit) throws Exception {
        installOnPartitions();
        database.execute("UPDATE m SET v = 'b'; " + edit.replace("@", log));

        database.execute("INSERT INTO m VALUES (2, 'c'); UPDATE m SET v = 'd'; DELETE FROM m");
        assertThat(database.rows("SELECT v FROM m")).isEmpty();
    }

    /** A session that has run the trigger keeps its plans, which are for the old type. */
    @Test
    @Tag("long")
    void aKeyThatIsWidenedFailsNoWriteAndLosesNone() throws Exception {
        database.execute("CREATE TABLE m (id int PRIMARY KEY, v text)");
        capture.copy(database, "m", "method=trigger");
        capture.replace("id INT", "id BIGINT");
        try (Cli job = capture.start()) {
            capture.awaitSnapshots(job);
            database.execute("INSERT INTO m VALUES (1, 'a'); UPDATE m SET v = 'b'");
            database.execute("ALTER TABLE m ALTER id TYPE bigint");
            database.execute("UPDATE m SET v = 'c'; INSERT INTO m VALUES (5000000000, 'd')");
            job.until(capture::assertCopies);
        }
    }
}
