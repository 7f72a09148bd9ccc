package io.tidemark.e2e.capture;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.e2e.support.CaptureJob;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Eventually;
import io.tidemark.e2e.support.TestDatabase;
import io.tidemark.e2e.support.TestTopic;
import io.tidemark.sandbox.MySqlServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The faults of log capture that are MySQL's own. */
class BinlogIT {
    @TempDir Path folder;
    @AutoClose TestDatabase database;
    private CaptureJob capture;
    private TestTopic copy;

    @BeforeEach
    void createTable() throws SQLException {
        database = TestDatabase.create(DatabaseProduct.MYSQL);
        capture = new CaptureJob(folder);
        database.execute(
                """
                CREATE TABLE m (id int PRIMARY KEY, v text, j json); INSERT INTO m VALUES (1, 'a', json_object('k', 1, 'pad', repeat('x', 200)));
                CREATE TABLE busy (id int AUTO_INCREMENT PRIMARY KEY, j json); INSERT INTO busy (j) SELECT j FROM m
                """);
        copy = capture.copy(database, "m");
    }

    @Test
    void aQuietTableFollowsTheLogAndSoNeedsNoScanAfterAPurge() throws Exception {
        try (Cli job = capture.start()) {
            capture.awaitSnapshots(job);
            database.execute("FLUSH BINARY LOGS");
            String newest = database.rows("SHOW BINARY LOG STATUS").get(0).split(",", -1)[0];
            job.until(
                    () -> {
                        database.execute("INSERT INTO busy VALUES ()");
                        assertThat(checkpointsName(newest))
                                .as("a checkpoint has come to " + newest)
                                .isTrue();
                    });
        }
        purgeAllButTheNewestLog();
        database.execute("INSERT INTO m (id, v) VALUES (2, 'b')");
        try (Cli job = capture.startAndCatchUp()) {
            assertThat(job.err()).doesNotContain("scanning");
        }
    }

    private boolean checkpointsName(String file) throws IOException {
        try (Stream<Path> files =
                Files.find(capture.state(), 5, (path, attributes) -> path.endsWith("_metadata"))) {
            return Files.readString(files.findFirst().orElseThrow(AssertionError::new), ISO_8859_1)
                    .contains(file);
        } catch (java.nio.file.NoSuchFileException replacedByANewerOne) {
            return false;
        }
    }

    @Test
    void theLogSpellsJsonAsAQueryDoes() throws Exception {
        List<String> documents =
                """
                '[0.0, -0.0, 1.0, 0.1, -1.5e-7, 1e-15, 1e-16, 1e14, 1e15, 1.5e300, 2e23, 12345678.9, 1234567890123456.5]'
                '[-32768, 65535, -2147483648, 4294967295, -9223372036854775808, 18446744073709551615]'
                json_object(concat('é"', char(27 USING utf8mb4)), convert(x'011f7f5c2f080c0a0d09f09f9880' USING utf8mb4))
                json_array(1.50, -0.001, 12345678901234567890.123456789, DATE '0099-01-02', CAST(2024 AS YEAR))
                json_array(TIMESTAMP '2024-01-01 08:00:00', TIMESTAMP '2024-01-01 08:00:00.012', (SELECT at FROM stamps))
                json_array(TIME '10:00:01.5', TIME '-00:00:01.25', TIME '-838:59:59')
                json_array(x'cafe', b'101', repeat(x'ff', 120))
                json_array(repeat('x', 70000), true, null, json_object(), 70000)
                'null'
                '""'
                NULL
                """
                        .lines()
                        .toList();
        database.execute(
                "CREATE TABLE d (id int AUTO_INCREMENT PRIMARY KEY, v json); CREATE TABLE stamps"
                        + " (at timestamp(3)) SELECT now(3) AS at");
        capture = new CaptureJob(folder);
        capture.copy(database, "d");
        database.execute(
                "INSERT INTO d (v) VALUES ('{\"a\": \"long text\", \"b\": [1, \"c\"], \"c\":"
                        + " \"d\"}')");
        try (Cli job = capture.start()) {
            capture.awaitSnapshots(job);
            // An update in place leaves gaps in the stored form.
            database.execute("UPDATE d SET v = json_remove(json_set(v, '$.a', 'x'), '$.b[0]')");
            for (String document : documents) {
                database.execute("INSERT INTO d (v) VALUES (" + document + ")");
            }
            job.until(capture::assertCopies);
        }
    }

    private void purgeAllButTheNewestLog() {
        Eventually.holds(
                () -> {
                    database.execute(
                            "PURGE BINARY LOGS TO '"
                                    + database.rows("SHOW BINARY LOG STATUS")
                                            .get(0)
                                            .split(",", -1)[0]
                                    + "'");
                    assertThat(database.rows("SHOW BINARY LOGS")).hasSize(1);
                });
    }

    @Test
    void aHoleInTheGtidsAndASecondRestoreGiveEveryChangeOnce() throws Exception {
        String gtid =
                "SET gtid_next = '"
                        + UUID.randomUUID()
                        + ":%d'; INSERT INTO m (id, v) VALUES (%1$d, 'g'); SET gtid_next ="
                        + " AUTOMATIC";
        try (Cli job = capture.start()) {
            capture.awaitSnapshots(job);
            database.execute(gtid.formatted(10) + "; " + gtid.formatted(13));
            job.until(capture::assertCopies);
        }
        FileUtils.copyDirectory(capture.state().toFile(), folder.resolve("saved").toFile());
        database.execute(
                gtid.formatted(12)
                        + "; "
                        + gtid.formatted(5)
                        + "; UPDATE m SET v = 'b' WHERE id = 1; UPDATE m SET v = 'c' WHERE id = 1");
        capture.catchUp();
        List<String> first = changes();
        assertThat(first).hasSize(7);

        FileUtils.deleteDirectory(capture.state().toFile());
        FileUtils.copyDirectory(folder.resolve("saved").toFile(), capture.state().toFile());
        try (Cli job = capture.start("-D", "tidemark.restore.behind=replay")) {
            job.until(
                    () ->
                            assertThat(changes())
                                    .isEqualTo(
                                            Stream.concat(first.stream(), first.stream().skip(3))
                                                    .toList()));
        }
    }

    private List<String> changes() {
        return copy.read().stream()
                .map(message -> message.value())
                .filter(Objects::nonNull)
                .map(value -> value.replaceFirst(",\"ts_ms.*", ""))
                .toList();
    }

    /** The snapshot cannot see it, and its rows lie before the log's end. */
    @Test
    void aTransactionThatIsLoggedButNotYetVisibleAtTheStartIsDelivered() throws Exception {
        database.execute(
                "XA START 'early'; INSERT INTO m (id, v) VALUES (2, 'b'); XA END 'early'; XA"
                        + " PREPARE 'early'");
        long before = transactionsBegun();
        try (Cli job = capture.start()) {
            // The job begins one each time that it asks for the open transactions.
            job.until(() -> assertThat(transactionsBegun()).isGreaterThan(before + 5));
            database.execute("XA COMMIT 'early'");
            job.until(capture::assertCopies);
        }
    }

    /** The log is read from before the snapshot, and so with the columns of that time. */
    @Test
    void columnsThatChangeBeforeTheSnapshotEndsAreNotMisread() throws Exception {
        database.execute("ALTER TABLE m ADD spare text AFTER id");
        database.execute(
                "XA START 'slow'; INSERT INTO busy VALUES (); XA END 'slow'; XA PREPARE 'slow'");
        long before = transactionsBegun();
        try (Cli job = capture.start()) {
            job.until(() -> assertThat(transactionsBegun()).isGreaterThan(before + 3));
            database.execute(
                    "UPDATE m SET spare = 'x', v = 'b'; ALTER TABLE m DROP spare; INSERT INTO m"
                            + " (id, v) VALUES (2, 'c')");
            database.execute("XA COMMIT 'slow'");
            capture.awaitSnapshots(job);
            database.execute("INSERT INTO m (id, v) VALUES (3, 'd')");
            job.until(capture::assertCopies);
        }
    }

    private long transactionsBegun() throws SQLException {
        return Long.parseLong(
                database.rows("SHOW GLOBAL STATUS LIKE 'Com_begin'").get(0).split(",", -1)[1]);
    }

    @Test
    void xaTransactionsCostAScanOnlyIfTheyAreRolledBackAfterAChangeOfOurs() throws Exception {
        String xa = "XA START '%1$s'; %2$s; XA END '%1$s'; XA %3$s";
        try (Cli job = capture.start()) {
            capture.awaitSnapshots(job);
            database.execute(
                    xa.formatted(
                            "a",
                            "INSERT INTO m (id, v) VALUES (2, 'b')",
                            "PREPARE 'a'; XA COMMIT 'a'"));
            database.execute(
                    xa.formatted(
                            "b", "INSERT INTO m (id, v) VALUES (3, 'c')", "COMMIT 'b' ONE PHASE"));
            database.execute(
                    xa.formatted(
                            "b", "INSERT INTO busy VALUES ()", "PREPARE 'b'; XA ROLLBACK 'b'"));
            database.execute(
                    "SET binlog_row_value_options = PARTIAL_JSON; UPDATE busy SET j = json_set(j,"
                            + " '$.k', 2); SET binlog_row_value_options = ''");
            database.execute(
                    xa.formatted("c", "INSERT INTO m (id, v) VALUES (4, 'd')", "PREPARE 'c'"));
            job.until(() -> assertThat(copy.table()).containsExactly("1,a", "2,b", "3,c", "4,d"));
            assertThat(job.err()).doesNotContain("scanning");
        } finally {
            database.execute("XA ROLLBACK 'c'");
        }
        try (Cli job = capture.startAndCatchUp()) {
            assertThat(job.err())
                    .contains("XA transaction X'63'", "was rolled back after it was prepared");
        }
    }

    @Test
    void whatDebeziumWouldPassOverIsMendedByAScan() throws Exception {
        String cases =
                """
                SET binlog_row_value_options = PARTIAL_JSON; UPDATE m SET v = 'b', j = json_set(j, '$.k', 2) | as a partial JSON update
                SET binlog_row_image = MINIMAL; UPDATE m SET v = 'c'                                         | without all its columns
                SET binlog_format = STATEMENT; UPDATE `m` SET v = 'd'                                        | as a statement
                SET binlog_transaction_compression = ON; UPDATE m SET v = 'e'                                | in a compressed transaction
                """;
        try (Cli job = capture.startAndCatchUp()) {
            for (String[] fault : cases.lines().map(line -> line.split(" *\\| *", -1)).toList()) {
                database.reconnect();
                database.execute(fault[0]);
                job.until(capture::assertCopies);
                job.until(
                        () ->
                                assertThat(job.err())
                                        .contains(
                                                database.name()
                                                        + ".m, since a change of it was logged "
                                                        + fault[1]));
            }
        }
    }

    /** A server that enforces GTID consistency allows no such transaction. */
    @Test
    void aRollbackBesideAMyIsamTableStaysOut() throws Exception {
        try (MySqlServer server = MySqlServer.start(folder.resolve("mysql"));
                TestDatabase lax = new TestDatabase(server, "lax")) {
            lax.execute(
                    "CREATE TABLE m (id int PRIMARY KEY, v text); CREATE TABLE isam (n int) ENGINE"
                            + " = MyISAM");
            CaptureJob ofLax = new CaptureJob(folder.resolve("job"));
            ofLax.copy(lax, "m");
            try (Cli job = ofLax.start()) {
                ofLax.awaitSnapshots(job);
                lax.execute(
                        "BEGIN; INSERT INTO m VALUES (1, 'a'); SAVEPOINT s; UPDATE m SET v = 'b';"
                                + " INSERT INTO isam VALUES (1); ROLLBACK TO s; COMMIT");
                job.until(ofLax::assertCopies);
            }
        }
    }
}
