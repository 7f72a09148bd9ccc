package io.tidemark.e2e.capture;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.e2e.support.CaptureJob;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Servers;
import io.tidemark.e2e.support.TestDatabase;
import io.tidemark.e2e.support.TestTopic;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** The faults of log capture that both databases share. */
@ParameterizedClass
@EnumSource(names = {"POSTGRESQL", "MYSQL"})
class LogCaptureIT {
    @Parameter DatabaseProduct product;
    @TempDir Path folder;
    @AutoClose TestDatabase database;
    private CaptureJob capture;

    @BeforeEach
    void createTable() throws SQLException {
        database = TestDatabase.create(product);
        capture = new CaptureJob(folder);
        database.execute(
                "CREATE TABLE m (id int PRIMARY KEY, v text, n int); INSERT INTO m VALUES (1,"
                        + " repeat('long ', 9000), 0), (2, 'b', 0)");
    }

    @Test
    void twoJobsFollowOneTableThroughALostConnectionAndATruncate() throws Exception {
        String user = database.createUser();
        database.execute(
                database.pick(
                                "ALTER USER %s SUPERUSER",
                                "GRANT SELECT ON m TO %1$s; GRANT REPLICATION SLAVE, REPLICATION"
                                        + " CLIENT, PROCESS ON *.* TO %1$s")
                        .formatted(user));
        CaptureJob other = new CaptureJob(folder);
        capture.copy(database, "m");
        other.copy(database, "m");
        other.replace(database.login(), TestDatabase.loginAs(user));
        try (Cli first = capture.start();
                Cli second = other.start()) {
            capture.awaitSnapshots(first);
            other.awaitSnapshots(second);
            database.execute(
                    "UPDATE m SET n = 1; UPDATE m SET id = 9 WHERE id = 1; DELETE FROM m WHERE id ="
                            + " 2");
            first.until(capture::assertCopies);
            second.until(other::assertCopies);
            assertThat(first.err() + second.err()).doesNotContain("restarts from");

            database.cutOtherConnections();
            database.execute("INSERT INTO m VALUES (3, 'c', 0)");
            first.until(capture::assertCopies);
            second.until(other::assertCopies);

            database.execute("/* tidy up */ TRUNCATE TABLE m");
            first.until(capture::assertCopies);
            second.until(other::assertCopies);
        }
        assertThat(
                        Files.readString(Path.of(System.getProperty("tidemark.log")), ISO_8859_1)
                                .contains(Servers.PASSWORD))
                .as("the log holds the password")
                .isFalse();
    }

    @Test
    void undeclaredColumnsDoNotMatterAndALostOneStopsTheTableUntilTheScriptIsFixed()
            throws Exception {
        TestTopic copy =
                capture.copy(
                        database,
                        "m",
                        "id INT, v STRING, n INT, PRIMARY KEY (id) NOT ENFORCED",
                        "SELECT id, v, n FROM m",
                        new String[] {});
        try (Cli job = capture.start()) {
            job.until(capture::assertCopies);
            capture.awaitSnapshots(job);
            database.execute(
                    database.pick(
                                    "ALTER TABLE m ADD extra int",
                                    "ALTER TABLE m ADD extra int FIRST")
                            + "; UPDATE m SET n = 1, extra = 5");
            database.execute(
                    "ALTER TABLE m RENAME COLUMN extra TO spare; UPDATE m SET v = 'a' WHERE id = 1;"
                            + " ALTER TABLE m DROP COLUMN spare");
            database.execute(
                    database.pick(
                                    "ALTER TABLE m ALTER n TYPE bigint",
                                    "ALTER TABLE m MODIFY n bigint")
                            + "; UPDATE m SET n = 2");
            job.until(capture::assertCopies);
        }
        assertThat(capture.refusal()).contains("column 'n'", "is bigint", "Declare it as BIGINT");
        capture.replace("n INT", "n BIGINT");
        try (Cli job = capture.start()) {
            database.execute("UPDATE m SET n = 9000000000");
            job.until(capture::assertCopies);
            database.execute(
                    "INSERT INTO m VALUES (3, 'before', 3); ALTER TABLE m RENAME COLUMN v TO w;"
                            + " INSERT INTO m VALUES (4, 'after', 4)");
            assertThat(Refusals.of(job)).contains("has no column 'v'");
        }
        capture.replace("v STRING", "w STRING");
        try (Cli job = capture.start()) {
            job.until(() -> copy.assertTable(database.rows("SELECT id, w, n FROM m")));
            database.execute("ALTER TABLE m DROP COLUMN n; INSERT INTO m VALUES (5, 'e')");
            assertThat(Refusals.of(job)).contains("has no column 'n'");
        }
        capture.replace("n BIGINT, ", "");
        try (Cli job = capture.start()) {
            job.until(() -> assertThat(copy.table()).contains("5,e"));
        }
    }

    /** Shards on two URLs, by the log and by a cursor for each. */
    @Test
    void shardsAreOneTableAndTheirNamesAndTimesReachTheTarget() throws Exception {
        try (TestDatabase second = TestDatabase.create(product);
                TestDatabase target = TestDatabase.create()) {
            createShard(database, "orders_1", "(1, 'a'), (900, 'b')");
            createShard(database, "orders_2", "(1, 'c')");
            createShard(database, "orders_old", "(1, 'no shard')");
            createShard(second, "orders_1", "(1, 'd')");
            String options =
                    "'connector' = 'capture', 'url' = '%s; %s', 'table-pattern' = 'orders_\\d{1,2}', %s"
                            .formatted(database.url(), second.url(), database.login());
            String columns =
                    "database_name STRING METADATA, table_name STRING METADATA, id INT, v STRING,"
                        + " operation STRING METADATA, PRIMARY KEY (database_name, table_name, id)"
                        + " NOT ENFORCED";
            List<String> rows = new ArrayList<>();
            TestTopic logged = capture.add(columns, options, () -> rows.stream().sorted().toList());
            capture.add(
                    columns,
                    options + CaptureJob.options("method=id", "cursor-column=id"),
                    () -> rows.stream().sorted().toList());
            Stream.of(
                            database.name() + ",orders_1,1,a",
                            database.name() + ",orders_1,900,b",
                            database.name() + ",orders_2,1,c",
                            second.name() + ",orders_1,1,d")
                    .forEach(row -> rows.add(row + ",r"));
            long startMs = System.currentTimeMillis();
            try (Cli job = capture.start()) {
                capture.awaitSnapshots(job);
                database.execute("INSERT INTO orders_2 VALUES (2, 'e')");
                second.execute("INSERT INTO orders_1 VALUES (2, 'f')");
                rows.addAll(
                        List.of(
                                database.name() + ",orders_2,2,e,c",
                                second.name() + ",orders_1,2,f,c"));
                job.until(capture::assertCopies);

                createShard(database, "orders_3", "(1, 'g')");
                rows.add(database.name() + ",orders_3,1,g,c");
                job.until(capture::assertCopies);
            }
            long endMs = System.currentTimeMillis();
            try (Cli job = capture.start()) {
                job.until(() -> assertThat(logged.table()).hasSize(rows.size()));
            }
            assertThat(
                            logged.read().stream()
                                    .map(
                                            message ->
                                                    message.key()
                                                            .replaceAll(
                                                                    ".*(snapshot-\\w+).*|.+", "$1"))
                                    .distinct()
                                    .toList())
                    .as("one snapshot around the rows of both servers")
                    .containsExactly("snapshot-start", "", "snapshot-end");

            Cli.run(
                            folder.resolve("merge"),
                            """
                            CREATE TABLE changes (shard STRING METADATA FROM 'table', v STRING PRIMARY KEY NOT ENFORCED, committed TIMESTAMP_LTZ(3) METADATA FROM 'commit_time')
                            WITH (%s, 'bounded' = 'true');
                            CREATE TABLE orders WITH (%s) LIKE changes (EXCLUDING OPTIONS);
                            INSERT INTO orders SELECT * FROM changes;
                            """
                                    .formatted(logged.options(), target.options("merge", "orders")))
                    .lines();
            String during =
                    " BETWEEN to_timestamp(%d) AND to_timestamp(%d)"
                            .formatted(startMs / 1000, endMs / 1000 + 1);
            assertThat(
                            target.rows(
                                    "SELECT v, shard, committed"
                                            + during
                                            + " FROM orders WHERE v IN ('a', 'e') AND process_time"
                                            + during))
                    .containsExactly("a,orders_1,null", "e,orders_2,t");

            CaptureJob clashing = new CaptureJob(folder);
            clashing.add(CaptureJob.ID_AND_V, options, List::of);
            assertThat(clashing.refusal())
                    .contains(
                            "both hold the key {\"id\":1}",
                            "orders_",
                            "add them to the PRIMARY KEY");
        }
    }

    private static void createShard(TestDatabase database, String name, String rows)
            throws SQLException {
        database.execute(
                "CREATE TABLE %1$s (id int PRIMARY KEY, v text); INSERT INTO %1$s VALUES %2$s"
                        .formatted(name, rows));
    }

    @Test
    void anOlderVersionIsSkippedInAWindowToo() throws Exception {
        database.execute("ALTER TABLE m ADD ts timestamp DEFAULT '2024-01-01 12:00:00'");
        TestTopic totals = TestTopic.unborn();
        capture.append(
                """
                CREATE TABLE versioned (id INT PRIMARY KEY NOT ENFORCED, n INT, ts TIMESTAMP(3)) WITH (%s, 'version-column' = 'n');
                CREATE STREAM s TRIGGER AT_ONCE INTO daily AS SELECT _wstart, count(*), sum(n) FROM versioned INTERVAL(1d);
                CREATE TOPIC %s AS SELECT * FROM daily;
                """
                        .formatted(database.options("capture", "m"), totals.name()));
        try (Cli job = capture.start()) {
            job.until(() -> assertThat(totals.table()).containsExactly("2024-01-01 00:00:00,2,0"));
            database.execute(
                    "UPDATE m SET n = 3 WHERE id = 1; UPDATE m SET n = 1 WHERE id = 1; UPDATE m SET"
                            + " n = 2 WHERE id = 1; UPDATE m SET n = 10 WHERE id = 2");
            job.until(() -> assertThat(totals.table()).containsExactly("2024-01-01 00:00:00,2,13"));
        }
    }
}
