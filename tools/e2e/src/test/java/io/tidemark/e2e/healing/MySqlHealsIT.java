package io.tidemark.e2e.healing;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.e2e.support.CaptureJob;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Eventually;
import io.tidemark.e2e.support.TestDatabase;
import io.tidemark.e2e.support.TestTopic;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What is MySQL's own: XA transactions, and a binary log that is purged or reset. */
class MySqlHealsIT {
    @TempDir Path folder;
    @AutoClose TestDatabase database;
    private CaptureJob capture;
    private TestTopic copy;

    @BeforeEach
    void captureTables() throws SQLException {
        database = TestDatabase.create(DatabaseProduct.MYSQL);
        capture = new CaptureJob(folder);
        Tables.create(database, "m", "n");
        copy = capture.copy(database, "m");
        capture.copy(database, "n");
    }

    @Test
    void aPreparedXaTransactionCountsOnlyIfItCommits() throws Exception {
        database.execute(
                "CREATE TABLE parent (id int PRIMARY KEY, v int); INSERT INTO parent"
                        + Tables.values(1, 70, id -> 0)
                        + "; ALTER TABLE m ADD FOREIGN KEY (id) REFERENCES parent (id) ON DELETE"
                        + " CASCADE");
        try (Cli job = capture.startAndCatchUp()) {
            prepareAndPass(job, 1);
            database.execute("XA ROLLBACK 'x'; INSERT INTO m VALUES (51, 0)");
            job.until(capture::assertCopies);

            // The cascade causes a scan, which must not take back what is prepared.
            prepareAndPass(job, 2);
            database.execute("DELETE FROM parent WHERE id = 20");
            job.until(() -> assertThat(job.err()).contains("may have cascaded"));
            database.execute("XA COMMIT 'x'; INSERT INTO m VALUES (52, 0)");
            job.until(capture::assertCopies);

            prepareAndPass(job, 3);
        }
        database.execute("XA ROLLBACK 'x'; INSERT INTO m VALUES (53, 0)");
        capture.catchUp();
    }

    /** Returns when the job has read beyond a prepared transaction. */
    private void prepareAndPass(Cli job, int round) throws SQLException {
        database.execute("XA START 'x'; " + changes(round) + "; XA END 'x'; XA PREPARE 'x'");
        database.execute("INSERT INTO m VALUES (6%d, 0)".formatted(round));
        job.until(() -> assertThat(copy.table()).contains("6" + round + ",0"));
    }

    private static String changes(int round) {
        return "UPDATE m SET v = 0 WHERE id = %1$d; DELETE FROM m WHERE id = 1%1$d; INSERT INTO n VALUES (4%1$d, 0)"
                .formatted(round);
    }

    @Test
    void aWriterThatStaysOpenHoldsUpNoScan() throws Exception {
        try (Connection slow = database.begin("INSERT INTO n VALUES (0, 0)");
                Cli job = capture.startAndCatchUp()) {
            database.execute("TRUNCATE m");
            job.until(capture::assertCopies);
            slow.commit();
            job.until(capture::assertCopies);
        }
    }

    @Test
    void aPurgedOrResetLogIsTakenUpAgainAndTheGapIsMended() throws Exception {
        capture.startAndCatchUp().close();
        database.execute(changes(1) + "; FLUSH BINARY LOGS");
        String newest = database.rows("SHOW BINARY LOG STATUS").get(0).split(",", -1)[0];
        Eventually.holds(
                () -> {
                    database.execute("PURGE BINARY LOGS TO '" + newest + "'");
                    assertThat(database.rows("SHOW BINARY LOGS")).hasSize(1);
                });
        try (Cli job = capture.start()) {
            assertHealsAndGoesOn(job, 1);
            database.execute("SET sql_log_bin = 0; " + changes(2) + "; SET sql_log_bin = 1");
            database.execute("RESET BINARY LOGS AND GTIDS");
            assertHealsAndGoesOn(job, 2);
        }
        // The new log grows past the saved position, under the same file name and GTIDs.
        database.execute(changes(3) + "; RESET BINARY LOGS AND GTIDS");
        for (int count = 0; count < 50; count++) {
            database.execute("UPDATE n SET v = v + 1 WHERE id = 30");
        }
        try (Cli job = capture.start()) {
            assertHealsAndGoesOn(job, 3);
        }
        assertThat(Versions.in(copy).get(30)).containsExactly("300");
    }

    private void assertHealsAndGoesOn(Cli job, int round) throws SQLException {
        job.until(capture::assertCopies);
        database.execute("INSERT INTO m VALUES (5%d, 0)".formatted(round));
        job.until(capture::assertCopies);
    }
}
