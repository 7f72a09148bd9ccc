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
    void aPartitionedTableIsOneTableAndADroppedPartitionsRowsStay() throws Exception {
        database.execute(
                """
                CREATE TABLE m (id int PRIMARY KEY, v text, n int) PARTITION BY RANGE (id);
                CREATE TABLE m0 PARTITION OF m FOR VALUES FROM (0) TO (10); CREATE TABLE m1 PARTITION OF m FOR VALUES FROM (10) TO (20);
                INSERT INTO m VALUES (1, 'a'), (2, 'b'), (11, 'c')
                """);
        TestTopic copy = capture.copy(database, "m");
        database.execute(capture.refusal().replaceFirst(".*whole rows of public.m. Run ", ""));
        try (Cli job = capture.start()) {
            capture.awaitSnapshots(job);
            assertThat(job.err()).contains("attached, truncated or dropped");
            database.execute(
                    "UPDATE m SET id = 12 WHERE id = 2; UPDATE m SET v = 'd' WHERE id = 11");
            job.until(capture::assertCopies);

            database.execute(
                    "DROP TABLE m0; CREATE TABLE m2 PARTITION OF m FOR VALUES FROM (20) TO (30);"
                            + " INSERT INTO m VALUES (21, 'e')");
            job.until(
                    () -> assertThat(copy.table()).containsExactly("1,a", "11,d", "12,b", "21,e"));

            // The new partition lacks the replica identity, so the log leaves out the large value.
            database.execute(
                    "INSERT INTO m SELECT 22, string_agg(md5(i::text), '') FROM generate_series(1,"
                            + " 2000) i; UPDATE m SET n = 1 WHERE id = 22");
            assertThat(job.outcome().error(1))
                    .contains("REPLICA IDENTITY FULL on it and on each partition");
        }
    }

    @Test
    void aStateThatTheSlotHasLeftBehindIsRefused() throws Exception {
        database.execute(
                "CREATE TABLE m (id int PRIMARY KEY, v text); ALTER TABLE m REPLICA IDENTITY FULL");
        capture.copy(database, "m");
        try (Cli job = capture.start()) {
            capture.awaitSnapshots(job);
        }
        FileUtils.copyDirectory(capture.state().toFile(), folder.resolve("saved").toFile());
        database.execute("INSERT INTO m VALUES (1, 'a')");
        String passed =
                "SELECT count(*) FROM pg_replication_slots WHERE database = current_database() AND confirmed_flush_lsn >= '%s'"
                        .formatted(database.rows("SELECT pg_current_wal_lsn()").get(0));
        try (Cli job = capture.start()) {
            job.until(capture::assertCopies);
            job.until(() -> assertThat(database.number(passed)).isOne());
        }

        FileUtils.deleteDirectory(capture.state().toFile());
        FileUtils.copyDirectory(folder.resolve("saved").toFile(), capture.state().toFile());
        // The topic is ahead too. Without the replay, its refusal could come first.
        try (Cli job = capture.start("-D", "tidemark.restore.behind=replay")) {
            assertThat(job.outcome().error(1)).contains("is ahead of the saved state");
        }
    }
}
