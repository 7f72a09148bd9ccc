package io.tidemark.e2e.capture;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.e2e.support.CaptureJob;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Eventually;
import io.tidemark.e2e.support.SlowWriters;
import io.tidemark.e2e.support.TestDatabase;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Installing, pruning and removing the triggers, on both databases. */
@ParameterizedClass
@EnumSource(names = {"POSTGRESQL", "MYSQL"})
public class TriggersIT {
    @Parameter DatabaseProduct product;
    @TempDir Path folder;
    @AutoClose TestDatabase database;
    private CaptureJob capture;

    @BeforeEach
    void createTable() throws SQLException {
        database = TestDatabase.create(product);
        capture = new CaptureJob(folder);
        database.execute(
                "CREATE TABLE m (id int PRIMARY KEY, v text, other int); INSERT INTO m VALUES (1,"
                        + " 'a', 0), (2, 'b', 0)");
    }

    private List<String> ours(String view, String name, String schema) throws SQLException {
        return database.rows(
                "SELECT %s FROM information_schema.%s WHERE %s = '%s' AND %1$s LIKE 'tidemark%%'"
                        .formatted(name, view, schema, database.pick("public", database.name())));
    }

    private List<String> logs() throws SQLException {
        return ours("tables", "table_name", "table_schema");
    }

    private void assertLogIsPruned() throws SQLException {
        assertThat(database.number("SELECT count(*) FROM " + logs().get(0))).isOne();
    }

    private List<String> command(String... args) throws IOException {
        return Cli.call(
                        Stream.of(
                                        List.of("capture"),
                                        List.of(args),
                                        List.of(capture.save().toString()))
                                .flatMap(List::stream)
                                .toArray(String[]::new))
                .lines();
    }

    @Test
    void theLogIsPrunedAndAnOlderStateStillGivesTheTable() throws Exception {
        capture.add(
                CaptureJob.ID_AND_V,
                database.options("capture", "m") + CaptureJob.options("method=trigger"),
                () -> database.rows("SELECT id, v FROM m"));
        capture.catchUp();
        FileUtils.copyDirectory(capture.state().toFile(), folder.resolve("older").toFile());
        try (Cli job = capture.start()) {
            database.execute(
                    "ALTER TABLE m DROP COLUMN other; UPDATE m SET id = 9 WHERE id = 1; DELETE FROM"
                            + " m WHERE id = 2; INSERT INTO m VALUES (3, 'c'), (4, 'd')");
            job.until(capture::assertCopies);
            job.until(this::assertLogIsPruned);
        }

        FileUtils.deleteDirectory(capture.state().toFile());
        FileUtils.copyDirectory(folder.resolve("older").toFile(), capture.state().toFile());
        capture.append("SELECT * FROM t0;");
        try (Cli job = capture.start("--output", "csv", "-D", "tidemark.restore.behind=replay")) {
            job.until(
                    () ->
                            assertThat(job.out().lines())
                                    .containsExactlyInAnyOrder(
                                            "op,id,v", "+I,1,a", "+I,2,b", "-D,1,a", "-D,2,b",
                                            "+I,9,a", "+I,3,c", "+I,4,d"));
        }
    }

    @Test
    void aTransactionThatOutlastsTheStartCostsNoSecondScan() throws Exception {
        database.execute("CREATE TABLE n (id int PRIMARY KEY)");
        capture.copy(database, "m", "method=trigger");
        try (Connection slow = database.begin("INSERT INTO n VALUES (1)");
                Cli job = capture.startAndCatchUp()) {
            slow.commit();
            database.execute("UPDATE m SET v = 'c'");
            job.until(capture::assertCopies);
            // By then the log has been read again from its start.
            job.until(this::assertLogIsPruned);

            assertThat(job.stop().err()).doesNotContain("scanning");
        }
    }

    @Test
    void installingOnTwoTablesAtOnceFailsNoWriter() throws Exception {
        database.execute(
                "CREATE TABLE n (id int PRIMARY KEY, v text); INSERT INTO n VALUES (1, 'a'), (2,"
                        + " 'b')");
        List<Callable<List<String>>> installers = new ArrayList<>();
        for (String table : List.of("m", "n")) {
            CaptureJob job = new CaptureJob(folder);
            job.copy(database, table, "method=trigger");
            String script = job.save().toString();
            installers.add(() -> Cli.call("capture", "install", script).lines());
        }

        ExecutorService both = Executors.newFixedThreadPool(2);
        try (SlowWriters unused =
                new SlowWriters(
                        database,
                        2,
                        (random, writer) ->
                                "UPDATE %s SET v = 'c' WHERE id = %d"
                                        .formatted(random.nextBoolean() ? "m" : "n", writer + 1))) {
            for (int round = 0; round < 5; round++) {
                for (Future<List<String>> installed : both.invokeAll(installers)) {
                    installed.get();
                }
            }
        } finally {
            both.shutdown();
        }
        assertThat(logs()).hasSize(2);
    }

    @Test
    void anAdministratorCanInstallThemForAUserWhoMayOnlyRead() throws Exception {
        String user = database.createUser();
        database.execute(
                "GRANT SELECT ON m TO "
                        + user
                        + database.pick("", "; GRANT PROCESS ON *.* TO " + user));
        capture.copy(database, "m", "method=trigger");
        capture.replace(database.login(), TestDatabase.loginAs(user));

        assertThat(capture.refusal())
                .contains("may not install the triggers", "tidemark capture install --print");
        // The driver finds a statement's end by itself, and the delimiters are for MySQL's client.
        String statements =
                String.join("\n", command("install", "--print"))
                        .replaceAll("DELIMITER ;;\n(.*);;\nDELIMITER ;", "$1;");
        assertThat(logs()).isEmpty();
        database.execute(statements);
        try (Cli job = capture.start()) {
            job.until(capture::assertCopies);
            database.execute("UPDATE m SET v = 'new'");
            job.until(capture::assertCopies);

            database.execute(
                    statements
                                    .lines()
                                    .filter(line -> line.startsWith("DROP TRIGGER"))
                                    .collect(joining())
                            + "UPDATE m SET v = 'unseen'");
            assertThat(Refusals.of(job)).contains("are gone, disabled", "tidemark capture install");
            database.execute(statements);
            job.until(capture::assertCopies);
        }
    }

    @Test
    void aLogThatWasReplacedOrIsForAnotherKeyLosesNothing() throws Exception {
        capture.copy(database, "m", "method=trigger");
        capture.catchUp();

        command("remove");
        database.execute("UPDATE m SET v = 'unseen'");
        command("install");
        capture.catchUp();

        database.execute("ALTER TABLE m RENAME COLUMN id TO number");
        capture.replace("(id INT,", "(number INT,");
        capture.replace("KEY (id)", "KEY (number)");
        command("install");
        database.execute("INSERT INTO m VALUES (3, 'writable', 0)");
        assertThat(database.rows("SELECT number FROM " + logs().get(0)))
                .containsExactly("3", "null");
    }

    @Test
    void noEditOfTheKeyOrTheLogMakesAWriteFail() throws Exception {
        capture.copy(database, "m", "method=trigger");
        command("install");
        String log = logs().get(0);
        for (String edit :
                List.of(
                        database.pick(
                                "ALTER TABLE m ALTER id TYPE text",
                                "ALTER TABLE m MODIFY id varchar(9)"),
                        "ALTER TABLE m RENAME COLUMN id TO number",
                        "DROP TABLE " + log)) {
            database.execute(edit);
            database.execute(
                    "INSERT INTO m VALUES ('x', 'c', 0); UPDATE m SET v = 'd'; DELETE FROM m");
            assertThat(database.rows("SELECT v FROM m")).isEmpty();
            if (!logs().isEmpty()) {
                assertThat(database.rows("SELECT id FROM " + log))
                        .as("entries that ask for a scan")
                        .filteredOn("null"::equals)
                        .hasSizeGreaterThan(1);
            }
        }
    }

    @Test
    void removeLeavesNothingBehind() throws Exception {

        capture.copy(database, "m", "method=trigger");
        capture.copy(database, "m", "method=log");
        command("install");
        assertThat(logs()).hasSize(1);
        capture.catchUp();

        assertThat(command("remove", "--print")).anyMatch(line -> line.startsWith("DROP TABLE"));
        assertThat(ours("triggers", "trigger_name", "trigger_schema")).isNotEmpty();
        Eventually.holds(() -> command("remove"));

        database.execute("UPDATE m SET v = 'still writable'");
        assertThat(logs()).isEmpty();
        assertThat(ours("triggers", "trigger_name", "trigger_schema")).isEmpty();
        assertThat(ours("routines", "routine_name", "routine_schema")).isEmpty();
        if (product == DatabaseProduct.POSTGRESQL) {
            assertThat(
                            database.rows(
                                    "SELECT pubname FROM pg_publication UNION SELECT slot_name FROM"
                                            + " pg_replication_slots WHERE database ="
                                            + " current_database()"))
                    .isEmpty();
        }
    }
}
