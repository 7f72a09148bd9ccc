package io.tidemark.e2e.healing;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.e2e.support.CaptureJob;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.TestDatabase;
import io.tidemark.e2e.support.TestTopic;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Heals that need steps of their own, and what the job says of a heal. */
@ParameterizedClass
@EnumSource(names = {"POSTGRESQL", "MYSQL"})
class HealsIT extends OnEachDatabase {
    @Test
    void aDroppedPartitionsRowsOutlastHealsAuditsAndARestart() throws Exception {
        Map<String, TestTopic> copies = new LinkedHashMap<>();
        for (String method : METHODS) {
            String table = "by_" + method;
            database.execute(
                    "CREATE TABLE %s (id int PRIMARY KEY, v int) PARTITION BY RANGE (id)"
                                    .formatted(table)
                            + database.pick(
                                            "; CREATE TABLE $t_a PARTITION OF $t FOR VALUES FROM"
                                                + " (0) TO (6); CREATE TABLE $t_b PARTITION OF $t"
                                                + " FOR VALUES FROM (6) TO (11); CREATE TABLE $t_c"
                                                + " PARTITION OF $t FOR VALUES FROM (11) TO (21);"
                                                + " CREATE TABLE $t_d PARTITION OF $t FOR VALUES"
                                                + " FROM (21) TO (50)",
                                            " (PARTITION a VALUES LESS THAN (6), PARTITION b VALUES"
                                                + " LESS THAN (11), PARTITION c VALUES LESS THAN"
                                                + " (21), PARTITION d VALUES LESS THAN (50))")
                                    .replace("$t", table));
            database.execute("INSERT INTO " + table + Tables.values(1, 30, id -> id * 10));
            copies.put(table, capture.copy(database, table, "method=" + method, AUDIT_OFTEN));
        }
        List<String> purged = database.rows("SELECT id, v FROM by_log WHERE id < 11");
        ThrowingRunnable purgedRowsStay =
                () -> {
                    for (var copy : copies.entrySet()) {
                        assertThat(copy.getValue().table())
                                .as(copy.getKey())
                                .containsExactlyInAnyOrderElementsOf(
                                        Stream.concat(
                                                        purged.stream(),
                                                        database
                                                                .rows(
                                                                        "SELECT id, v FROM "
                                                                                + copy.getKey())
                                                                .stream())
                                                .toList());
                    }
                };
        try (Cli job = capture.startAndCatchUp()) {
            onEach(
                    database.pick(
                            "DROP TABLE $t_a; ALTER TABLE $t DETACH PARTITION $t_b",
                            "ALTER TABLE $t DROP PARTITION a, b"));
            for (String table : copies.keySet()) {
                job.until(
                        () ->
                                assertThat(job.err())
                                        .containsPattern(table + ".*stay|stay.*" + table));
            }
            onEach(database.pick("TRUNCATE $t_c", "ALTER TABLE $t TRUNCATE PARTITION c"));
            job.until(purgedRowsStay);
        }
        try (Cli job = capture.start()) {
            onEach(Tables.rewrite(database, "$t"));
            job.until(purgedRowsStay);
            deleteUnnoticed(25);
            job.until(purgedRowsStay);
        }
    }

    private void deleteUnnoticed(int id) throws SQLException {
        Tables.changeUnlogged(database, "by_log", "DELETE FROM $t WHERE id = " + id);
        Tables.changeUntriggered(database, "by_trigger", "DELETE FROM $t WHERE id = " + id);
    }

    @Test
    void aColumnThatIsDeclaredLaterHasItsValueInOlderRows() throws Exception {
        try (TestDatabase target = TestDatabase.create()) {
            Tables.create(database, "by_log", "by_trigger");
            for (String method : METHODS) {
                capture.append(
                        """
                        CREATE TABLE source_%1$s (id INT, v INT, PRIMARY KEY (id) NOT ENFORCED) WITH (%2$s, 'method' = '%1$s');
                        CREATE TABLE target_%1$s WITH (%3$s) LIKE source_%1$s (EXCLUDING OPTIONS);
                        INSERT INTO target_%1$s SELECT * FROM source_%1$s;
                        """
                                .formatted(
                                        method,
                                        database.options("capture", "by_" + method),
                                        target.options("merge", "by_" + method)));
            }
            try (Cli job = capture.start()) {
                job.until(() -> assertSameRows(target, "id, v"));
                onEach("ALTER TABLE $t ADD w int DEFAULT 7");
                onEach("UPDATE $t SET v = 0, w = 8 WHERE id = 1");
                job.until(() -> assertSameRows(target, "id, v"));
            }
            capture.replace("v INT,", "v INT, w INT,");
            try (Cli job = capture.start()) {
                job.until(() -> assertSameRows(target, "id, v, w"));
            }
        }
    }

    private void assertSameRows(TestDatabase target, String columns) throws SQLException {
        for (String method : METHODS) {
            String query = "SELECT " + columns + " FROM by_" + method;
            assertThat(target.rows(query)).as(query).isEqualTo(database.rows(query));
        }
    }

    @Test
    void aHealSaysHowManyRowsDifferedAndReadersSeeWholeTransactions() throws Exception {
        int rows = 10_000;
        database.execute("CREATE TABLE big (id int PRIMARY KEY, v int)");
        database.execute("INSERT INTO big" + Tables.values(1, rows, id -> 0));
        Tables.create(database, "m");
        // The rewrite makes PostgreSQL's column wider than it is declared.
        capture.copy(
                database,
                "m",
                "id INT PRIMARY KEY NOT ENFORCED, v INT",
                "SELECT * FROM m",
                new String[0]);
        try (TestDatabase target = TestDatabase.create()) {
            capture.append(
                    """
                    CREATE TABLE source (id INT, v INT, PRIMARY KEY (id) NOT ENFORCED) WITH (%s%s);
                    CREATE TABLE target WITH (%s) LIKE source (EXCLUDING OPTIONS);
                    INSERT INTO target SELECT * FROM source;
                    """
                            .formatted(
                                    database.options("capture", "big"),
                                    CaptureJob.options(AUDIT_OFTEN),
                                    target.options("merge", "big")));
            try (Cli job =
                    capture.start(
                            "-D",
                            "execution.checkpointing.interval=20ms",
                            "-D",
                            "parallelism.default=2")) {
                job.until(capture::assertCopies);
                job.until(
                        () ->
                                assertThat(target.number("SELECT count(*) FROM big"))
                                        .isEqualTo(rows));
                database.execute(Tables.rewrite(database, "m"));
                for (int round = 1; round <= 5; round++) {
                    database.execute("UPDATE big SET v = " + round);
                    String changed = "SELECT count(*) FROM big WHERE v = " + round;
                    job.until(() -> assertThat(target.number(changed)).isPositive());
                    assertThat(target.number(changed)).isEqualTo(rows);
                    assertThat(target.number("SELECT count(DISTINCT load_version) FROM big"))
                            .as("the commits that have written the transaction")
                            .isOne();
                }
                job.until(capture::assertCopies);
                String table = Tables.fullName(database, "m");
                job.until(
                        () ->
                                assertThat(job.err())
                                        .containsSubsequence(
                                                "scanning table " + table + ", since ",
                                                "the scan of table "
                                                        + table
                                                        + " has mended 18 rows"));
            }
        }
    }
}
