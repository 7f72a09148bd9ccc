package io.tidemark.e2e.capture;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.e2e.support.CaptureJob;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Outcome;
import io.tidemark.e2e.support.Postgres18;
import io.tidemark.e2e.support.TestDatabase;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a new database on PostgreSQL 18, and a job to fill. */
abstract class OnPostgres18 {
    @TempDir Path folder;
    @AutoClose TestDatabase database;
    CaptureJob capture;

    @BeforeEach
    void createDatabase() throws SQLException {
        database = Postgres18.createDatabase();
        assertThat(database.number("SHOW server_version_num") / 10_000).isEqualTo(18);
        capture = new CaptureJob(folder);
    }

    Outcome install() throws IOException {
        return Cli.call("capture", "install", capture.save().toString());
    }

    /** Has the job log in as a new user, who may read all tables and the log. */
    String logInAsReader() throws SQLException {
        String user = database.createUser();
        database.execute(
                "GRANT pg_read_all_data TO %s; ALTER ROLE %1$s REPLICATION".formatted(user));
        capture.replace(database.login(), TestDatabase.loginAs(user));
        return user;
    }

    String publication() throws SQLException {
        return database.rows("SELECT pubname FROM pg_publication").get(0);
    }
}
