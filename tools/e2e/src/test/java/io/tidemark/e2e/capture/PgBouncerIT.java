package io.tidemark.e2e.capture;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.jdbc.Sql;
import io.tidemark.e2e.support.CaptureJob;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Installed;
import io.tidemark.e2e.support.PgBouncer;
import java.net.URI;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** In transaction mode, each of our transactions borrows a session from the application. */
class PgBouncerIT extends OnPostgres18 {
    private static final String FOR_JDBC = "ignore_startup_parameters = extra_float_digits";

    @BeforeEach
    void createTable() throws SQLException {
        database.execute(
                """
                CREATE TABLE m (id int PRIMARY KEY, v text, flag int DEFAULT 1, changed timestamptz DEFAULT now());
                INSERT INTO m VALUES (1, 'a');
                ALTER DATABASE %s SET timezone = 'Asia/Shanghai';
                ALTER DATABASE %1$s SET default_transaction_isolation = 'repeatable read'
                """
                        .formatted(database.name()));
    }

    private PgBouncer inFrontOfTheJob(String settings) throws Exception {
        PgBouncer pooler =
                PgBouncer.start(
                        Installed.folder("PGBOUNCER_HOME", "the folder above sbin/pgbouncer"),
                        folder.resolve("pgbouncer"),
                        URI.create(database.url().substring("jdbc:".length())).getPort(),
                        settings);
        capture.replace(database.url(), pooler.jdbcUrl(database.name()));
        return pooler;
    }

    @Test
    void pollingWorksAndLeavesTheSessionsAsTheyWere() throws Exception {
        capture.copy(database, "m", "method=trigger");
        capture.copy(database, "m", "method=flag", "cursor-column=flag");
        capture.copy(database, "m", "method=timestamp", "cursor-column=changed");
        try (PgBouncer pooler = inFrontOfTheJob(FOR_JDBC);
                Cli job = capture.start();
                Connection application = connect(pooler)) {
            job.until(capture::assertCopies);
            database.execute("INSERT INTO m VALUES (2, 'b')");
            job.until(capture::assertCopies);
            job.until(() -> assertThat(database.number("SELECT sum(flag) FROM m")).isZero());

            assertUntouchedSessions(application);
        }
    }

    @Test
    void aTargetIsWrittenAndItsSessionsStayAsTheyWere() throws Exception {
        capture.copy(database, "m", "method=trigger");
        capture.append(
                "CREATE TABLE history (%s) WITH (%s, 'strategy' = 'snapshot'); INSERT INTO history SELECT * FROM t0;"
                        .formatted(CaptureJob.ID_AND_V, database.options("merge", "history")));
        try (PgBouncer pooler = inFrontOfTheJob(FOR_JDBC);
                Connection application = connect(pooler);
                Cli job = capture.start()) {
            List<String> versions = new ArrayList<>(List.of("a"));
            for (String next : List.of("b", "c", "d")) {
                job.until(
                        () ->
                                assertThat(database.rows("SELECT v FROM history"))
                                        .containsExactlyInAnyOrderElementsOf(versions));
                database.execute("UPDATE m SET v = '" + next + "'");
                versions.add(next);
            }

            assertUntouchedSessions(application);
        }
    }

    private Connection connect(PgBouncer pooler) throws SQLException {
        return DriverManager.getConnection(
                pooler.jdbcUrl(database.name()) + "?prepareThreshold=0&user=postgres");
    }

    private static void assertUntouchedSessions(Connection application) throws SQLException {
        for (int turn = 0; turn < 20; turn++) {
            assertThat(
                            Sql.list(
                                    application,
                                    "SELECT setting FROM pg_settings WHERE name IN"
                                            + " ('default_transaction_isolation',"
                                            + " 'idle_in_transaction_session_timeout', 'jit')",
                                    row -> row.getString(1)))
                    .containsExactly("repeatable read", "0", "on");
        }
    }

    @Test
    void theLogIsRefusedBeforeASlotIsMade() throws Exception {
        capture.copy(database, "m");
        try (PgBouncer unused = inFrontOfTheJob(FOR_JDBC)) {
            assertThat(Refusals.atStart(capture))
                    .contains("replication connection", "PgBouncer", "server itself");
        }
    }

    @Test
    void aPoolerThatRefusesTheDriverIsToldWhatToIgnore() throws Exception {
        capture.copy(database, "m", "method=trigger");
        try (PgBouncer unused = inFrontOfTheJob("")) {
            assertThat(Refusals.atStart(capture)).contains(FOR_JDBC);
        }
    }
}
