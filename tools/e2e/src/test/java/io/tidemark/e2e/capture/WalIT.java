package io.tidemark.e2e.capture;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.e2e.support.CaptureJob;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.TestDatabase;
import io.tidemark.e2e.support.TestTopic;
import java.nio.file.Path;
import java.sql.SQLException;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The faults of log capture that are PostgreSQL's own, as a whole job meets them. */
class WalIT {
    @TempDir Path folder;
    @AutoClose TestDatabase database;
    private CaptureJob capture;

    @BeforeEach
    void createDatabase() throws SQLException {
        database = TestDatabase.create();
        capture = new CaptureJob(folder);
    }

    @Test
    void aQuietSlotFollowsTheLogAndAStateThatItHasLeftBehindIsMended() throws Exception {
        database.execute("CREATE TABLE m (id int PRIMARY KEY, v text)");
        TestTopic copy = capture.copy(database, "m");
        try (Cli job = capture.start()) {
            capture.awaitSnapshots(job);
        }
        FileUtils.copyDirectory(capture.state().toFile(), folder.resolve("saved").toFile());
        database.execute("INSERT INTO m VALUES (1, 'a')");
        database.execute("CREATE TABLE other AS SELECT 1");
        String passed =
                "SELECT count(*) FROM pg_replication_slots WHERE database = current_database() AND confirmed_flush_lsn >= '%s'"
                        .formatted(database.rows("SELECT pg_current_wal_lsn()").get(0));
        try (Cli job = capture.start()) {
            job.until(capture::assertCopies);
            job.until(() -> assertThat(database.number(passed)).isOne());
        }

        FileUtils.deleteDirectory(capture.state().toFile());
        FileUtils.copyDirectory(folder.resolve("saved").toFile(), capture.state().toFile());
        // The topic is ahead too, and gets the row a second time.
        try (Cli job = capture.start("-D", "tidemark.restore.behind=replay")) {
            job.until(
                    () ->
                            assertThat(job.err())
                                    .contains("is ahead of the saved state", "has mended 1 row"));
            job.until(
                    () ->
                            assertThat(copy.read())
                                    .filteredOn(message -> message.value() != null)
                                    .hasSize(2));
        }
    }
}
