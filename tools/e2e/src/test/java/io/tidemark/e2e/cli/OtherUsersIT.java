package io.tidemark.e2e.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidemark.common.jdbc.Sql;
import io.tidemark.e2e.support.Child;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Eventually;
import io.tidemark.sandbox.Ports;
import io.tidemark.sandbox.PostgresServer;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the other users of a machine can do with our servers and files. */
class OtherUsersIT {
    private static final String INSUFFICIENT_PRIVILEGE = "42501";

    @TempDir Path folder;

    private final int port = Ports.free();
    private final String url = "jdbc:postgresql://127.0.0.1:" + port + "/postgres";

    OtherUsersIT() throws IOException {}

    private Cli sandbox() {
        Cli sandbox =
                Cli.begin(
                        "sandbox",
                        "--state",
                        folder.toString(),
                        "--kafka-port",
                        "0",
                        "--postgres-port",
                        String.valueOf(port));
        sandbox.until(() -> assertThat(sandbox.out()).contains("ready"));
        return sandbox;
    }

    private static String permissions(Path path) throws IOException {
        return PosixFilePermissions.toString(Files.getPosixFilePermissions(path));
    }

    private void assertTheOpenLoginReachesNothingOutsideItsDatabase() throws SQLException {
        try (Connection open = DriverManager.getConnection(url, "postgres", "")) {
            for (String statement :
                    List.of(
                            "COPY (SELECT 1) TO PROGRAM 'true'",
                            "SELECT pg_read_file('PG_VERSION')",
                            "SELECT lo_export(1, 'exported')",
                            "ALTER SYSTEM SET work_mem = '5MB'",
                            "CREATE FUNCTION f() RETURNS int LANGUAGE c AS 'pgoutput'",
                            "SELECT pg_create_logical_replication_slot('s', '$libdir/plpgsql')",
                            "CREATE ROLE other",
                            "SET ROLE admin")) {
                assertThatThrownBy(() -> Sql.execute(open, statement), statement)
                        .isInstanceOfSatisfying(
                                SQLException.class,
                                e ->
                                        assertThat(e.getSQLState())
                                                .as(e.getMessage())
                                                .isEqualTo(INSUFFICIENT_PRIVILEGE));
            }
        }
        assertThatThrownBy(() -> DriverManager.getConnection(url, "admin", "guess"))
                .hasMessageContaining("password authentication failed");
    }

    @Test
    void onlyTheSandboxsOwnerHasASuperuser() throws Exception {
        try (Cli unused = sandbox()) {
            assertTheOpenLoginReachesNothingOutsideItsDatabase();

            Path password = folder.resolve("postgres.password");
            assertThat(permissions(password)).isEqualTo("rw-------");
            assertThat(permissions(folder.resolve("kafka"))).isEqualTo("rwx------");
            try (Connection admin =
                    DriverManager.getConnection(url, "admin", Files.readString(password))) {
                assertThat(Sql.list(admin, "SHOW is_superuser", row -> row.getString(1)))
                        .containsExactly("on");
            }
        }
    }

    @Test
    void aSandboxWhoseOpenLoginWasTheSuperuserKeepsItsData() throws Exception {
        try (PostgresServer unused = PostgresServer.start(folder.resolve("postgres"), port);
                Connection old = DriverManager.getConnection(url, "postgres", "")) {
            Sql.execute(
                    old,
                    """
                    CREATE SCHEMA "Shop"; CREATE TYPE mood AS ENUM ('ok'); CREATE TYPE pair AS (a int);
                    CREATE TABLE "Shop".t (id serial PRIMARY KEY, n int GENERATED ALWAYS AS IDENTITY, m mood);
                    CREATE VIEW v AS SELECT id FROM "Shop".t; CREATE PUBLICATION p FOR TABLE "Shop".t;
                    CREATE FUNCTION who() RETURNS name SECURITY DEFINER RETURN current_user;
                    CREATE EXTENSION citext; CREATE PUBLICATION everything FOR ALL TABLES;
                    INSERT INTO "Shop".t (m) VALUES ('ok')\
                    """);
            Sql.execute(old, "CREATE DATABASE second");
            try (Connection second =
                    DriverManager.getConnection(
                            url.replaceFirst("postgres$", "second"), "postgres", "")) {
                Sql.execute(second, "CREATE TABLE u (id int)");
            }
        }

        try (Cli unused = sandbox();
                Connection open = DriverManager.getConnection(url, "postgres", "");
                Connection second =
                        DriverManager.getConnection(
                                url.replaceFirst("postgres$", "second"), "postgres", "")) {
            Sql.execute(open, "INSERT INTO \"Shop\".t (m) VALUES ('ok')");
            assertThat(
                            Sql.list(
                                    open,
                                    "SELECT id || ' ' || who() FROM v ORDER BY id",
                                    row -> row.getString(1)))
                    .containsExactly("1 postgres", "2 postgres");
            Sql.execute(
                    open, "DROP PUBLICATION p; DROP SCHEMA \"Shop\" CASCADE; DROP TYPE mood, pair");
            Sql.execute(second, "DROP TABLE u; CREATE TABLE w (id int)");
            assertTheOpenLoginReachesNothingOutsideItsDatabase();
        }
    }

    @Test
    void nobodyElseReadsARunsFilesOrControlsItsCluster() throws Exception {
        Path script =
                Files.writeString(
                        folder.resolve("job.sql"),
                        "CREATE TABLE t (id INT) WITH ('connector' = 'datagen', 'rows-per-second' ="
                                + " '1'); SELECT * FROM t;");
        Path log = Files.createFile(folder.resolve("job.log"));
        Path state = Files.createDirectories(folder.resolve("state/job"));
        try (Child job =
                Child.tidemark(
                        folder,
                        Map.of("TIDEMARK_LOG", log.toString()),
                        "run",
                        script.toString(),
                        "--state",
                        "state")) {
            Eventually.holds(() -> assertThat(job.out()).contains("+I"));

            String rest =
                    Pattern.compile("Rest endpoint listening at (\\S+)")
                            .matcher(Files.readString(log))
                            .results()
                            .findFirst()
                            .orElseThrow()
                            .group(1);
            for (String route :
                    List.of("GET /jobs", "GET /config", "POST /jobs", "DELETE /cluster")) {
                String[] words = route.split(" ", 2);
                assertThat(
                                HttpClient.newHttpClient()
                                        .send(
                                                HttpRequest.newBuilder(
                                                                URI.create(
                                                                        "http://" + rest
                                                                                + words[1]))
                                                        .method(
                                                                words[0],
                                                                HttpRequest.BodyPublishers.noBody())
                                                        .build(),
                                                HttpResponse.BodyHandlers.discarding())
                                        .statusCode())
                        .as(route)
                        .isEqualTo(404);
            }
            assertThat(permissions(log)).isEqualTo("rw-------");
            assertThat(permissions(state)).isEqualTo("rwx------");
            assertThat(job.interrupt().status()).isZero();
        }
    }

    @Test
    void nobodyElseReadsTheRejectsInTheWorkingFolder() throws Exception {
        Files.writeString(folder.resolve("rows.jsonl"), "{\"id\":1}\n{\"id\":\"private\"}\n");
        Files.writeString(
                folder.resolve("job.sql"),
                "CREATE TABLE t (id INT) WITH ('connector' = 'changelog', 'path' = 'rows.jsonl');"
                        + " SELECT * FROM t;");
        try (Child job = Child.tidemark(folder, Map.of(), "run", "job.sql")) {
            assertThat(job.outcome().err()).contains("rejected 1 record");
        }

        assertThat(permissions(folder.resolve("rejects"))).isEqualTo("rwx------");
    }
}
