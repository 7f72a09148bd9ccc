package io.tidemark.e2e.capture;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.jdbc.Sql;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Servers;
import io.tidemark.e2e.support.SlowWriters;
import io.tidemark.e2e.support.TestDatabase;
import io.tidemark.e2e.support.TestTopic;
import io.tidemark.sandbox.Ports;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Log capture on a real PostgreSQL. */
class CaptureIT {
    private static final String CREATE = "CREATE TABLE m (id int PRIMARY KEY, v text);";
    private static final String COLUMNS = "id INT, v STRING, PRIMARY KEY (id) NOT ENFORCED";

    @TempDir Path folder;
    @AutoClose TestDatabase database;
    private final TestTopic topic = TestTopic.unborn();

    @BeforeEach
    void createDatabase() throws SQLException {
        database = TestDatabase.create();
    }

    private String script(String table, String columns) {
        return "SET 'tidemark.name' = '%s'; SET 'tidemark.kafka' = '%s';\nCREATE TABLE m (%s) WITH (%s);\nCREATE TOPIC %s AS SELECT * FROM m;"
                .formatted(
                        database.name(),
                        topic.brokers(),
                        columns,
                        database.options("capture", table),
                        topic.name());
    }

    private Cli start(String... more) throws IOException {
        return Cli.start(
                folder,
                script("m", COLUMNS),
                Stream.concat(
                                Stream.of("--state", folder.resolve("state").toString()),
                                Stream.of(more))
                        .toArray(String[]::new));
    }

    private void awaitEqual(Cli job) {
        job.until(() -> topic.assertTable(database.rows("SELECT id, v FROM m")));
    }

    @Test
    void theSnapshotAndTheLogGiveTheSameValues() throws Exception {
        String values =
                "1, -2, 9007199254740993, 1.5, 'NaN', 12345678901234567890.12, true, '北京😀''',"
                        + " '\\x0001', '1969-07-20', '10:00:01.5', '1969-12-31 23:59:59.999999',"
                        + " '2024-03-10 02:30:00.123', '2024-01-01 08:00:00.5+08',"
                        + " 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', '{\"a\": 1}', '{1,2}', NULL";
        database.execute(
                """
                CREATE TABLE "Odd-Table" ("Id" int PRIMARY KEY, a int, b smallint, c bigint, d real, e float8, f numeric(22, 2), g boolean, h text, i bytea, j date, k time(3),
                  l timestamp, m timestamp(3), n timestamptz, o uuid, p jsonb, q int[], r int DEFAULT 5, "未声明" point);
                INSERT INTO "Odd-Table" VALUES (1, %s)\
                """
                        .formatted(values));
        String columns =
                "id INT, a INT, b SMALLINT, c BIGINT, d FLOAT, e DOUBLE, f DECIMAL(22, 2), g"
                    + " BOOLEAN, h STRING, i BYTES, j DATE, k TIME(3), l TIMESTAMP(6), m"
                    + " TIMESTAMP(3), n TIMESTAMP_LTZ(3), o STRING, p STRING, q ARRAY<INT>, r INT,"
                    + " PRIMARY KEY (id) NOT ENFORCED";
        String expected =
                ",1,-2,9007199254740993,1.5,NaN,12345678901234567890.12,true,北京😀',AAE=,1969-07-20,10:00:01.5,1969-12-31"
                    + " 23:59:59.999999,2024-03-10 02:30:00.123,2024-01-01"
                    + " 00:00:00.5Z,a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11,{\"a\": 1},,null";

        try (Cli job = Cli.start(folder, script("public.Odd-Table", columns))) {
            job.until(() -> assertThat(topic.table()).containsExactly(1 + expected));
            database.execute("INSERT INTO \"Odd-Table\" VALUES (2, " + values + ")");
            job.until(() -> assertThat(topic.table()).containsExactly(1 + expected, 2 + expected));
        }
        assertThat(topic.read())
                .filteredOn(record -> record.value() != null)
                .allMatch(record -> record.value().contains("\"q\":[1,2]"));
    }

    @Test
    void keyChangesAndUntouchedLargeValuesComeThroughUnderAFullIdentity() throws Exception {
        database.execute(
                CREATE
                        + "ALTER TABLE m ADD n int, REPLICA IDENTITY FULL; INSERT INTO m SELECT 1,"
                        + " string_agg(md5(i::text), '') FROM generate_series(1, 2000) i; INSERT"
                        + " INTO m VALUES (2, 'b'), (3, 'c')");
        try (Cli job = start()) {
            awaitEqual(job);
            database.execute(
                    "UPDATE m SET n = 1; UPDATE m SET id = 9 WHERE id = 1; UPDATE m SET v = NULL"
                            + " WHERE id = 2; DELETE FROM m WHERE id = 3");
            awaitEqual(job);
        }
    }

    @Test
    void overlappingTransactionsDuringAParallelSnapshotAndAcrossStopsLoseNothing()
            throws Exception {
        database.execute(
                CREATE
                        + "INSERT INTO m SELECT i, 'old' FROM generate_series(1, 40000) i; ANALYZE"
                        + " m");
        try (SlowWriters writers =
                new SlowWriters(
                        database,
                        3,
                        (random, writer) -> {
                            int id = 3 * random.nextInt(15_000) + writer;
                            return random.nextInt(4) == 0
                                    ? "DELETE FROM m WHERE id = " + id
                                    : "INSERT INTO m VALUES (%d, '%d') ON CONFLICT (id) DO UPDATE SET v = EXCLUDED.v"
                                            .formatted(id, random.nextInt());
                        })) {
            for (int parallelism : List.of(2, 1, 2)) {
                long changesBefore = countChanges();
                try (Cli job = start("-D", "parallelism.default=" + parallelism)) {
                    job.until(() -> assertThat(countChanges()).isGreaterThan(changesBefore + 100));
                }
            }
        }
        try (Cli job = start()) {
            awaitEqual(job);
        }
    }

    private long countChanges() {
        return topic.read().stream()
                .filter(
                        record ->
                                record.value() != null && !record.value().contains("\"op\":\"r\""))
                .count();
    }

    @Test
    void aValueThatDoesNotFitItsDeclarationIsRejected() throws Exception {
        database.execute(CREATE + "INSERT INTO m VALUES (1, '5'), (2, 'five')");
        try (Cli job = Cli.start(folder, script("m", COLUMNS.replace("STRING", "INT")))) {
            job.until(() -> assertThat(topic.table()).containsExactly("1,5"));
            job.until(() -> assertThat(Cli.rejects(folder)).isNotEmpty());
        }
        assertThat(Cli.rejects(folder))
                .singleElement()
                .satisfies(reject -> assertThat(reject.get("record").asText()).contains("five"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"my table", "m$", "电表"})
    void aNameThatTheLogReaderWouldMisreadIsRefusedEvenWithoutThePreflight(String name)
            throws Exception {
        database.execute(CREATE + "ALTER TABLE m RENAME TO " + Sql.quote(name));

        assertThat(
                        Cli.run(folder, script(name, COLUMNS), "-D", "tidemark.preflight=false")
                                .error(1))
                .contains("Rename \"public\"." + Sql.quote(name));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
                    SELECT 1                                          | there is no table m
                    CREATE TABLE m (id int PRIMARY KEY, w text)       | has no column 'v'
                    CREATE TABLE m (id int, v text PRIMARY KEY)       | Declare PRIMARY KEY (v)
                    CREATE TABLE m (id int PRIMARY KEY, v text); ALTER TABLE m REPLICA IDENTITY NOTHING | Run ALTER TABLE public.m REPLICA IDENTITY DEFAULT;
                    """)
    void aTableThatCannotBeCapturedIsRefusedWithItsRemedy(String setup, String remedy)
            throws Exception {
        database.execute(setup);

        assertThat(Cli.run(folder, script("m", COLUMNS)).error(1)).contains("job.sql:2:", remedy);
    }

    @Test
    void aWrongPasswordAndAnUnreachableServerAreNamed() throws Exception {
        String script = script("m", COLUMNS);
        String nowhere = "127.0.0.1:" + Ports.free();

        assertThat(
                        Cli.run(
                                        folder,
                                        script.replace(
                                                "'postgres', 'password' = 'unused'",
                                                "'"
                                                        + Servers.GUARDED_USER
                                                        + "', 'password' = 'wrong-5ecret'"))
                                .error(1))
                .contains("job.sql:2:", "refused the login", "Check 'username' and 'password'")
                .doesNotContain("5ecret");
        assertThat(
                        Cli.run(
                                        folder,
                                        script.replace(
                                                database.url(),
                                                "jdbc:postgresql://"
                                                        + nowhere
                                                        + "/db?password=url-5ecret"))
                                .error(1))
                .contains("cannot use PostgreSQL at " + nowhere)
                .doesNotContain("5ecret");
    }
}
