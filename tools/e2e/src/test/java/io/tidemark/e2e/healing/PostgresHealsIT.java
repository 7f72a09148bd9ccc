package io.tidemark.e2e.healing;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.jdbc.Sql;
import io.tidemark.e2e.support.CaptureJob;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Eventually;
import io.tidemark.e2e.support.Postgres18;
import io.tidemark.e2e.support.TestDatabase;
import io.tidemark.e2e.support.TestTopic;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What is PostgreSQL's own: slots, publications, and updates that log only a part of the row. */
class PostgresHealsIT {
    private static final String SLOTS =
            " FROM pg_replication_slots WHERE database = current_database()";

    /** Too large and too random for the row's own page. */
    private static final String LARGE =
            "(SELECT string_agg(md5(i::text || %d), '') FROM generate_series(1, 500) i)";

    @TempDir Path folder;
    @AutoClose TestDatabase database;
    private CaptureJob capture;

    @BeforeEach
    void createDatabase() throws SQLException {
        database = Postgres18.createDatabase();
        capture = new CaptureJob(folder);
    }

    @Test
    void thirtyTablesShareOneFailoverSlotAndAFailedStartLeavesNone() throws Exception {
        for (int table = 0; table < 30; table++) {
            Tables.create(database, "m" + table);
            capture.copy(database, "m" + table);
        }
        database.execute("ALTER TABLE m29 RENAME TO away");
        assertThat(capture.refusal()).contains("m29");
        assertThat(database.rows("SELECT slot_name" + SLOTS)).isEmpty();

        database.execute("ALTER TABLE away RENAME TO m29");
        try (Cli job = capture.start(CaptureJob.FEWER_CHECKPOINTS)) {
            job.until(capture::assertCopies);
            for (int table = 0; table < 30; table++) {
                database.execute("UPDATE m" + table + " SET v = 0 WHERE id = " + (table + 1));
            }
            job.until(capture::assertCopies);
            assertThat(database.rows("SELECT failover" + SLOTS)).containsExactly("t");
            assertThat(database.number("SELECT count(*) FROM pg_publication")).isOne();
        }
    }

    @Test
    void aStartThatASinkRefusesLeavesNoSlot() throws Exception {
        Tables.create(database, "m");
        database.execute("CREATE TABLE unfit (other int PRIMARY KEY)");
        capture.copy(database, "m");
        capture.append(
                "CREATE TABLE target WITH (%s) LIKE t0 (EXCLUDING OPTIONS); INSERT INTO target SELECT * FROM t0;"
                        .formatted(database.options("merge", "unfit")));
        assertThat(capture.refusal()).contains("unfit");
        assertThat(database.rows("SELECT slot_name" + SLOTS)).isEmpty();
    }

    @Test
    void aLostSlotOrPublicationIsMadeAgainAndTheGapIsMended() throws Exception {
        Tables.create(database, "m", "n");
        TestTopic copy = capture.copy(database, "m");
        capture.copy(database, "n");
        try (Cli job = capture.startAndCatchUp()) {
            database.execute(dropPublication() + changes(1));
            assertHealsAndGoesOn(job, 1);

            // The job cannot come back to its slot before the changes are made and the slot is
            // gone.
            try (Connection admin = Postgres18.server().connect("postgres")) {
                Sql.execute(
                        admin, "ALTER DATABASE " + database.name() + " ALLOW_CONNECTIONS false");
                database.cutOtherConnections();
                dropSlot();
                database.execute(changes(2));
                Sql.execute(admin, "ALTER DATABASE " + database.name() + " ALLOW_CONNECTIONS true");
            }
            assertHealsAndGoesOn(job, 2);
        }
        database.execute(changes(3));
        dropSlot();
        try (Cli job = capture.start()) {
            assertHealsAndGoesOn(job, 3);
        }
        database.execute(dropPublication() + changes(4));
        try (Cli job = capture.start()) {
            assertHealsAndGoesOn(job, 4);
        }
        assertThat(Versions.in(copy).get(30)).containsExactly("300");
        assertThat(database.rows("SELECT failover" + SLOTS)).containsExactly("t");
    }

    private String dropPublication() throws SQLException {
        return "DROP PUBLICATION "
                + database.rows("SELECT pubname FROM pg_publication").get(0)
                + "; ";
    }

    private void dropSlot() {
        Eventually.holds(
                () -> database.execute("SELECT pg_drop_replication_slot(slot_name)" + SLOTS));
    }

    private static String changes(int round) {
        return "UPDATE m SET v = 0 WHERE id = %1$d; DELETE FROM m WHERE id = 1%1$d; INSERT INTO n VALUES (4%1$d, 0)"
                .formatted(round);
    }

    private void assertHealsAndGoesOn(Cli job, int round) throws SQLException {
        job.until(capture::assertCopies);
        database.execute("INSERT INTO m VALUES (5%d, 0)".formatted(round));
        job.until(capture::assertCopies);
    }

    @Test
    void aDatabaseThatTakesTheNameOfOursStopsTheTables() throws Exception {
        Tables.create(database, "m", "n");
        TestTopic copy = capture.copy(database, "m");
        TestTopic triggered = capture.copy(database, "n", "method=trigger");
        String other;
        try (TestDatabase empty = Postgres18.createDatabase()) {
            empty.execute(
                    "CREATE TABLE m (id int PRIMARY KEY, v int); CREATE TABLE n (LIKE m INCLUDING"
                            + " ALL)");
            other = empty.name();
        }
        try (Cli job = capture.startAndCatchUp()) {
            swapNamesWith(other);
            job.until(
                    () ->
                            assertThat(job.err())
                                    .contains("table 't0' has stopped", "table 't1' has stopped"));
            swapNamesWith(other);
            database.reconnect();
            database.execute("INSERT INTO m VALUES (0, 0); INSERT INTO n VALUES (0, 0)");
            job.until(capture::assertCopies);
        }
        assertThat(Versions.in(copy).values()).allMatch(values -> values.size() == 1);
        assertThat(Versions.in(triggered).values()).allMatch(values -> values.size() == 1);
    }

    private void swapNamesWith(String other) throws SQLException {
        try (Connection admin = Postgres18.server().connect("postgres")) {
            Sql.execute(admin, "ALTER DATABASE " + database.name() + " ALLOW_CONNECTIONS false");
            Eventually.holds(
                    () ->
                            Sql.execute(
                                    admin,
                                    """
                                    SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '%1$s';
                                    ALTER DATABASE %1$s RENAME TO spare; ALTER DATABASE %2$s RENAME TO %1$s;
                                    ALTER DATABASE spare RENAME TO %2$s; ALTER DATABASE %1$s ALLOW_CONNECTIONS true
                                    """
                                            .formatted(database.name(), other)));
        }
    }

    @Test
    void largeValuesThatAnUpdateLeavesAloneArriveUnderTheDefaultIdentity() throws Exception {
        String columns = "id INT, v STRING, n INT, PRIMARY KEY (id) NOT ENFORCED";
        database.execute("CREATE TABLE m (id int PRIMARY KEY, v text, n int)");
        for (int id = 1; id <= 4; id++) {
            database.execute("INSERT INTO m VALUES (%d, %s, 0)".formatted(id, LARGE.formatted(id)));
        }
        TestTopic copy = capture.copy(database, "m", columns, "SELECT * FROM m", new String[] {});
        // This one has never seen the rows that are updated.
        TestTopic latest =
                capture.add(
                        columns,
                        database.options("capture", "m") + CaptureJob.options("startup=latest"),
                        List::of);
        try (Cli job = capture.start()) {
            job.until(() -> copy.assertTable(database.rows("SELECT * FROM m")));
            job.until(
                    () -> {
                        database.execute("UPDATE m SET n = n + 1 WHERE id = 4");
                        assertThat(latest.table()).isNotEmpty();
                    });
            database.execute("UPDATE m SET n = 1 WHERE id = 1; UPDATE m SET id = 12 WHERE id = 2");
            // The row is gone before the job could look it up.
            database.execute("UPDATE m SET n = 1 WHERE id = 3; DELETE FROM m WHERE id = 3");
            database.execute(
                    "INSERT INTO m VALUES (5, %s, 0); UPDATE m SET n = 1 WHERE id = 5; UPDATE m SET v = %s WHERE id = 5; UPDATE m SET n = 2 WHERE id = 5"
                            .formatted(LARGE.formatted(5), LARGE.formatted(6)));
            job.until(() -> copy.assertTable(database.rows("SELECT * FROM m")));
            job.until(() -> latest.assertTable(database.rows("SELECT * FROM m")));
        }
        Map<Integer, List<String>> versions = Versions.in(copy);
        assertThat(versions.get(3)).containsExactly(large(3), "deleted");
        assertThat(versions.get(5)).startsWith(large(5)).endsWith(large(6));
        assertThat(database.rows("SELECT relreplident FROM pg_class WHERE relname = 'm'"))
                .containsExactly("d");
    }

    private String large(int seed) throws SQLException {
        return database.rows("SELECT " + LARGE.formatted(seed)).get(0);
    }

    /** Under {@code REPLICA IDENTITY FULL}, PostgreSQL would fail these writes. */
    @Test
    void aVirtualColumnThatIsAddedLaterBreaksNoWrite() throws Exception {
        Tables.create(database, "m");
        capture.copy(database, "m");
        try (Cli job = capture.startAndCatchUp()) {
            database.execute(
                    "ALTER TABLE m ADD twice int GENERATED ALWAYS AS (2 * v) VIRTUAL; UPDATE m SET"
                            + " v = 0 WHERE id = 1; DELETE FROM m WHERE id = 2");
            job.until(capture::assertCopies);
        }
    }
}
