package io.tidemark.e2e.capture;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.cli.local.LocalScript;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.error.ScriptException;
import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.common.jdbc.Sql;
import io.tidemark.common.script.Secrets;
import io.tidemark.e2e.support.CaptureJob;
import io.tidemark.e2e.support.Servers;
import io.tidemark.e2e.support.TestDatabase;
import io.tidemark.sandbox.Ports;
import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What is refused or warned of at the start. Each remedy that is a statement is run, and works. */
class CaptureChecksIT {
    private static final String TABLE =
            "CREATE TABLE m (id int PRIMARY KEY, v text, big bigint, price decimal(10, 4), changed"
                    + " timestamp(6), flag int, spot point)";

    @TempDir Path folder;

    /** The refusal, or else the warnings. */
    private String preflight(String columns, String options) throws IOException {
        Path script =
                Files.writeString(
                        folder.resolve("job.sql"),
                        "CREATE TABLE m (%s) WITH (%s);\nSELECT * FROM m;"
                                .formatted(columns, options));
        List<String> warnings = new ArrayList<>();
        try {
            LocalScript.plan(script, Map.of(), null, new Secrets()).plan().preflight(warnings::add);
            return String.join("\n", warnings);
        } catch (NonRecoverableException | ScriptException e) {
            assertThat(e.getMessage()).startsWith(script + ":1:");
            return "refused: " + e.getMessage();
        }
    }

    /** Runs each remedy until there is nothing more to say, and gives them. */
    private List<String> followRemedies(TestDatabase database, String options) throws Exception {
        List<String> remedies = new ArrayList<>();
        for (String said = preflight(CaptureJob.ID_AND_V, options);
                !said.isEmpty();
                said = preflight(CaptureJob.ID_AND_V, options)) {
            String remedy = said.replaceFirst("(?s).*?[Rr]un ([A-Z]{3}.*;).*", "$1");
            assertThat(remedies).as(said).doesNotContain(remedy);
            remedies.add(remedy);
            database.execute(remedy);
        }
        return remedies;
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MYSQL"})
    void aMissingOrUnfitPartIsRefusedByName(DatabaseProduct product) throws Exception {
        String cases =
                """
                method=trigger                             | w STRING             | has no column 'w'
                method=trigger                             | big INT              | column 'big' .* is bigint, which INT cannot hold. Declare it as BIGINT
                method=log                                 | big DECIMAL(18, 0)   | column 'big' .* Declare it as BIGINT
                method=trigger                             | price DECIMAL(10, 2) | column 'price' .* Declare it as DECIMAL\\(10, 4\\)
                method=trigger                             | changed BIGINT       | column 'changed' .* Declare it as TIMESTAMP
                method=trigger                             | spot ARRAY<INT>      | column 'spot' .* cannot hold. Declare it as
                method=trigger,soft-delete-column=gone     | v STRING             | has no column 'gone'
                method=timestamp                           | v STRING             | 'cursor-column' is missing
                method=timestamp,cursor-column=chnged      | v STRING             | no column 'chnged'. Did you mean 'changed'
                method=id,cursor-column=changed            | v STRING             | method 'id' needs a whole number
                method=flag,cursor-column=flag             | flag INT             | the job itself resets that flag
                method=flag,cursor-column=flag,flag-done=false | v STRING         | as numbers, with 1 for true
                method=trigger,table-pattern=m.            | v STRING             | either 'table-name' or 'table-pattern'
                method=id,cursor-column=id,overlap=1 ms    | v STRING             | at least '1 s'
                method=id,cursor-column=id,cursor-time-zone=Mars | v STRING       | is no time zone
                """;
        try (TestDatabase database = TestDatabase.create(product)) {
            database.execute(
                    TABLE
                            + "; CREATE TABLE keyless (id int, v text); CREATE VIEW seen AS SELECT"
                            + " id, v FROM m");
            for (String[] fault : cases.lines().map(line -> line.split(" *\\| *", -1)).toList()) {
                assertThat(
                                preflight(
                                        "id INT PRIMARY KEY NOT ENFORCED, " + fault[1],
                                        database.options("capture", "m")
                                                + CaptureJob.options(fault[0].split(",", -1))))
                        .containsPattern("^refused: .*" + fault[2]);
            }
            assertThat(preflight(CaptureJob.ID_AND_V, database.options("capture", "seen")))
                    .contains("there is no table seen", "a view cannot be captured");
            assertThat(preflight(CaptureJob.ID_AND_V, database.options("capture", "keyless")))
                    .contains("has no primary key", "ADD PRIMARY KEY");
            assertThat(
                            preflight(
                                    "id INT, v STRING PRIMARY KEY NOT ENFORCED",
                                    database.options("capture", "m")))
                    .contains("Declare PRIMARY KEY (id)");
            assertThat(
                            preflight(
                                    CaptureJob.ID_AND_V,
                                    database.options("capture", "x(")
                                            .replace("table-name", "table-pattern")))
                    .contains("no regular expression");
            assertThat(
                            preflight(
                                    CaptureJob.ID_AND_V,
                                    database.options("capture", "m")
                                            .replaceFirst(":\\d+/", ":" + Ports.free() + "/")))
                    .contains("cannot use " + product + " at 127.0.0.1", "that the server runs");
        }
    }

    @Test
    void aNameThatMySqlsDriverWouldMisreadIsRefused() throws Exception {
        try (TestDatabase database = TestDatabase.create(DatabaseProduct.MYSQL)) {
            database.execute("CREATE TABLE m (id int PRIMARY KEY, `v\\` int)");

            assertThat(
                            preflight(
                                    "id INT PRIMARY KEY NOT ENFORCED, `v\\` INT",
                                    database.options("capture", "m")))
                    .contains("the name v\\ has a backslash");
        }
    }

    @Test
    void postgresNamesEachGrantAndSetting() throws Exception {
        try (TestDatabase database = TestDatabase.create()) {
            database.execute(TABLE);
            String user = database.createUser();
            String options =
                    database.options("capture", "m")
                            .replace(database.login(), TestDatabase.loginAs(user));

            assertThat(followRemedies(database, options))
                    .extracting(remedy -> remedy.replaceAll("\"[^ ]*\"", "_"))
                    .containsExactly(
                            "ALTER ROLE _ REPLICATION;",
                            "GRANT SELECT ON _ TO _;",
                            "CREATE PUBLICATION _ FOR TABLE _ WITH (publish_via_partition_root ="
                                    + " true);");
            assertThat(
                            followRemedies(
                                    database,
                                    options
                                            + CaptureJob.options(
                                                    "method=flag", "cursor-column=flag")))
                    .extracting(remedy -> remedy.replaceAll("\"[^ ]*\"", "_"))
                    .containsExactly("GRANT UPDATE ON _ TO _;", "CREATE INDEX _ ON _ (_, _);");
        }
    }

    @Test
    void aPostgresThatDoesNotLogChangesIsRefused() throws Exception {
        try (EmbeddedPostgres server =
                        EmbeddedPostgres.builder()
                                .setPGStartupWait(Duration.ofMinutes(2))
                                .setServerConfig("listen_addresses", "127.0.0.1")
                                .setLocaleConfig("locale", "C")
                                .start();
                Connection admin = server.getPostgresDatabase().getConnection()) {
            Sql.execute(admin, TABLE);
            String options =
                    "'connector' = 'capture', 'url' = 'jdbc:postgresql://127.0.0.1:%d/postgres', 'username' = 'postgres', 'table-name' = 'm'"
                            .formatted(server.getPort());

            assertThat(preflight(CaptureJob.ID_AND_V, options))
                    .contains("Run ALTER SYSTEM SET wal_level = logical;");
            assertThat(
                            preflight(
                                    CaptureJob.ID_AND_V,
                                    options + CaptureJob.options("method=trigger")))
                    .isEmpty();
        }
    }

    @Test
    void mysqlNamesEachGrantAndSetting() throws Exception {
        try (TestDatabase database = TestDatabase.create(DatabaseProduct.MYSQL)) {
            database.execute(TABLE);
            String user = database.createUser();
            String options =
                    database.options("capture", "m")
                            .replace(database.login(), TestDatabase.loginAs(user));
            assertThat(
                            preflight(
                                    CaptureJob.ID_AND_V,
                                    options.replace(Servers.PASSWORD, "wrong-5ecret")))
                    .contains("refused the login")
                    .doesNotContain("5ecret");
            database.execute(
                    "GRANT SELECT ON m TO "
                            + user
                            + "; SET GLOBAL binlog_format = MIXED, GLOBAL binlog_row_image ="
                            + " MINIMAL");
            try {
                assertThat(followRemedies(database, options))
                        .extracting(remedy -> remedy.replaceAll("`[^ ]*`", "_"))
                        .containsExactly(
                                "SET PERSIST binlog_format = 'ROW';",
                                "SET PERSIST binlog_row_image = 'FULL';",
                                "GRANT REPLICATION CLIENT ON *.* TO _;",
                                "GRANT REPLICATION SLAVE ON *.* TO _;",
                                "GRANT PROCESS ON *.* TO _;");
            } finally {
                database.execute("SET GLOBAL binlog_format = ROW, GLOBAL binlog_row_image = FULL");
            }
            assertThat(
                            followRemedies(
                                    database,
                                    options
                                            + CaptureJob.options(
                                                    "method=flag", "cursor-column=flag")))
                    .extracting(remedy -> remedy.replaceAll("`[^ ]*`", "_"))
                    .containsExactly("GRANT UPDATE ON _ TO _;", "CREATE INDEX _ ON _ (_, _);");
        }
    }

    @Test
    void aCascadeThatMysqlHidesIsWarnedOfOnlyIfNoScanWouldFindIt() throws Exception {
        try (TestDatabase database = TestDatabase.create(DatabaseProduct.MYSQL)) {
            database.execute(
                    TABLE
                            + "; CREATE TABLE parent (id int PRIMARY KEY); ALTER TABLE m ADD"
                            + " FOREIGN KEY (flag) REFERENCES parent (id) ON DELETE CASCADE");
            String options = database.options("capture", "m");

            assertThat(preflight(CaptureJob.ID_AND_V, options)).isEmpty();
            assertThat(
                            preflight(
                                    CaptureJob.ID_AND_V,
                                    options + CaptureJob.options("method=trigger")))
                    .isEmpty();
            assertThat(
                            preflight(
                                    CaptureJob.ID_AND_V,
                                    options
                                            + CaptureJob.options(
                                                    "method=trigger", "compare-interval=0 s")))
                    .contains("without firing its triggers");
        }
    }
}
