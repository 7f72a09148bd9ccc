package io.tidemark.e2e.capture;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.e2e.support.CaptureJob;
import io.tidemark.e2e.support.Cli;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Until its transaction ends, several rows may share a deferrable key. */
class DeferrableKeysIT extends OnPostgres18 {
    @Test
    void rowsThatPassThroughEachOthersKeysAllArrive() throws Exception {
        database.execute(
                """
                CREATE TABLE m (id int PRIMARY KEY INITIALLY DEFERRED, v text, b bytea DEFAULT 'b', gone boolean);
                ALTER TABLE m REPLICA IDENTITY FULL; INSERT INTO m SELECT i, 'v' || i % 3 FROM generate_series(1, 31) i
                """);
        capture.copy(database, "m");
        capture.copy(database, "m", "method=trigger");
        capture.copy(
                database,
                "m",
                CaptureJob.ID_AND_V + ", b BYTES",
                "SELECT id, v, 'Yg==' FROM m WHERE gone IS NOT TRUE",
                new String[] {"soft-delete-column=gone"});
        try (Cli job = capture.start()) {
            capture.awaitSnapshots(job);
            database.execute("UPDATE m SET id = id + 1");
            job.until(capture::assertCopies);

            // The log never mentions the row that keeps key 5.
            database.execute("INSERT INTO m VALUES (5, 'twin'); DELETE FROM m WHERE v = 'twin'");
            database.execute("UPDATE m SET id = 15 - id WHERE id IN (7, 8)");
            database.execute("INSERT INTO m VALUES (100, 'last')");
            job.until(capture::assertCopies);

            Random random = new Random(1);
            for (int round = 0; round < 40; round++) {
                database.execute(shuffle(random));
            }
            job.until(capture::assertCopies);
        }
    }

    /** One transaction, which piles rows on some keys and then keeps one row of each. */
    private static String shuffle(Random random) {
        return """
        INSERT INTO m (id, v) SELECT i, 'v' || i %% 4 FROM generate_series(%d, 30, 7) i;
        UPDATE m SET id = id + %d WHERE id %% 3 = %d; UPDATE m SET v = 'v' || %3$d, gone = id %% 2 = 0 WHERE id %% 11 = %1$d;
        DELETE FROM m WHERE ctid NOT IN (SELECT DISTINCT ON (id) ctid FROM m ORDER BY id, ctid %s)
        """
                .formatted(
                        random.nextInt(10),
                        random.nextInt(7) - 3,
                        random.nextInt(3),
                        random.nextBoolean() ? "ASC" : "DESC");
    }

    @Test
    @Tag("long")
    void aKeyThatBecomesDeferrableSurvivesRestartsWithinALongTransaction() throws Exception {
        database.execute(
                """
                CREATE TABLE m (id int PRIMARY KEY, v text); ALTER TABLE m REPLICA IDENTITY FULL;
                INSERT INTO m SELECT i, i FROM generate_series(1, 40000) i
                """);
        capture.copy(database, "m");
        try (Cli job = capture.start()) {
            database.execute("UPDATE m SET v = 'first' WHERE id = 1");
            job.until(capture::assertCopies);
            database.execute(
                    "ALTER TABLE m DROP CONSTRAINT m_pkey, ADD PRIMARY KEY (id) DEFERRABLE");
            database.execute("UPDATE m SET id = id + 1");
        }
        try (Cli job = capture.start()) {
            job.until(
                    () ->
                            assertThat(
                                            database.number(
                                                    "SELECT count(*) FROM pg_stat_activity WHERE"
                                                        + " wait_event = 'WalSenderWriteData' OR"
                                                        + " wait_event = 'WalSenderWaitForWal'"))
                                    .isPositive());
        }
        capture.catchUp();
    }
}
