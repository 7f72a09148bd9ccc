package io.tidemark.e2e.capture;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.change.Change;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.error.Position;
import io.tidemark.common.format.ColumnUse;
import io.tidemark.common.jdbc.Database;
import io.tidemark.common.jdbc.Sql;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Eventually;
import io.tidemark.e2e.support.Servers;
import io.tidemark.e2e.support.SlowWriters;
import io.tidemark.e2e.support.TestDatabase;
import io.tidemark.e2e.support.TestTopic;
import io.tidemark.ingest.cdc.postgres.WalCapture;
import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.StartupMode;
import io.tidemark.ingest.table.TableChoice;
import io.tidemark.ingest.table.UnreadableValues;
import io.tidemark.sandbox.Ports;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.cdc.connectors.base.source.meta.split.SourceSplitBase;
import org.apache.flink.cdc.connectors.base.source.meta.split.StreamSplit;
import org.apache.flink.cdc.connectors.postgres.source.offset.PostgresOffset;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.metrics.groups.SourceReaderMetricGroup;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.SimpleUserCodeClassLoader;
import org.apache.flink.util.UserCodeClassLoader;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Log capture on a real PostgreSQL. */
class CaptureIT {
    private static final String CREATE =
            "CREATE TABLE m (id int PRIMARY KEY, v text); ALTER TABLE m REPLICA IDENTITY FULL;";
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
                ALTER TABLE "Odd-Table" REPLICA IDENTITY FULL; INSERT INTO "Odd-Table" VALUES (1, %s)\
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
    void keyChangesAndUntouchedLargeValuesComeThrough() throws Exception {
        database.execute(
                CREATE
                        + "ALTER TABLE m ADD n int; INSERT INTO m SELECT 1,"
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

    /** The log reaches a reader that has been through some checkpoints of the snapshot. */
    @ParameterizedTest
    @ValueSource(ints = {1, 3, 4})
    void aCrashSoonAfterTheSnapshotLosesNothing(int checkpointsWithLog) throws Exception {
        createTableAndSlot();
        List<SourceSplitBase> saved = List.of();
        try (SteppedReader reader = new SteppedReader(database)) {
            for (int i = 0; i < 5; i++) {
                reader.checkpoint();
                reader.completeCheckpoint();
            }
            reader.add(List.of(SteppedReader.newLog()));
            for (int id = 1; id <= checkpointsWithLog; id++) {
                saved = reader.checkpoint();
                database.execute("INSERT INTO m VALUES (" + id + ")");
                database.execute("INSERT INTO m VALUES (" + -id + ")");
                assertThat(reader.readThrough(-id)).containsExactly(id, -id);
                reader.completeCheckpoint();
            }
        }
        awaitSlot("NOT active");

        try (SteppedReader reader = new SteppedReader(database)) {
            reader.add(saved);
            database.execute("INSERT INTO m VALUES (100), (0)");
            assertThat(reader.readThrough(0))
                    .containsExactly(checkpointsWithLog, -checkpointsWithLog, 100, 0);
        }
    }

    @Test
    void theSlotTrailsThreeCheckpointsBehind() throws Exception {
        createTableAndSlot();
        List<String> logEnds = new ArrayList<>();
        List<String> beforeCommits = new ArrayList<>();
        try (SteppedReader reader = new SteppedReader(database)) {
            reader.add(List.of(SteppedReader.newLog()));
            for (int id = 0; id < 6; id++) {
                logEnds.addAll(database.rows("SELECT pg_current_wal_insert_lsn()"));
                beforeCommits.addAll(
                        database.rows(
                                "INSERT INTO m VALUES ("
                                        + id
                                        + ") RETURNING pg_current_wal_insert_lsn()"));
                reader.readThrough(id);
                reader.checkpoint();
                reader.completeCheckpoint();
            }
            // The checkpoint of row 2 holds at least the commit of row 1, but not what the server
            // has logged for itself since.
            awaitSlot(
                    "confirmed_flush_lsn BETWEEN '%s' AND '%s'"
                            .formatted(beforeCommits.get(1), logEnds.get(3)));
        }
    }

    @Test
    void aKeepAliveInsideALongTransactionDoesNotMoveTheSlot() throws Exception {
        createTableAndSlot();
        List<SourceSplitBase> saved;
        try (SteppedReader reader = new SteppedReader(database);
                Connection slow = database.connect()) {
            reader.add(List.of(SteppedReader.newLog()));
            slow.setAutoCommit(false);
            // More than the reader's queues and the socket hold, so the server has to wait in it.
            Sql.execute(
                    slow,
                    "INSERT INTO m SELECT i, repeat('x', 1000) FROM generate_series(1001, 60000)"
                            + " i");
            database.execute("INSERT INTO m VALUES (1)");
            reader.readThrough(1);
            for (int i = 0; i < 3; i++) {
                reader.checkpoint();
                reader.completeCheckpoint();
            }
            database.execute("INSERT INTO m VALUES (2)");
            slow.commit();
            awaitSlot(
                    "active_pid IN (SELECT pid FROM pg_stat_activity WHERE wait_event ="
                            + " 'WalSenderWriteData')");
            // This releases row 1, so the driver could take any keep-alive for stored.
            saved = reader.checkpoint();
            reader.completeCheckpoint();
            reader.readThrough(60_000);
            awaitNextReportToServer();
        }
        awaitSlot("NOT active");

        try (SteppedReader reader = new SteppedReader(database)) {
            reader.add(saved);
            assertThat(reader.readThrough(1002).subList(0, 2)).containsExactly(2, 1001);
        }
    }

    private void awaitNextReportToServer() throws SQLException {
        String query =
                "SELECT reply_time FROM pg_stat_replication JOIN pg_replication_slots ON pid ="
                        + " active_pid WHERE database = current_database()";
        List<String> last = database.rows(query);
        Eventually.holds(() -> assertThat(database.rows(query)).isNotEqualTo(last));
    }

    @Test
    void theSlotOfAQuietTableFollowsTheLog() throws Exception {
        createTableAndSlot();
        try (SteppedReader reader = new SteppedReader(database)) {
            reader.add(List.of(SteppedReader.newLog()));
            database.execute("CREATE TABLE busy AS SELECT generate_series(1, 1000)");
            long end = database.number("SELECT pg_current_wal_lsn() - '0/0'");
            String query =
                    "SELECT confirmed_flush_lsn - '0/0' FROM pg_replication_slots WHERE database ="
                            + " current_database()";
            Eventually.holds(
                    () -> {
                        reader.poll();
                        reader.checkpoint();
                        reader.completeCheckpoint();
                        assertThat(database.number(query)).isGreaterThanOrEqualTo(end);
                    });
        }
    }

    private void createTableAndSlot() throws SQLException {
        database.execute(CREATE + "CREATE PUBLICATION " + database.name() + " FOR TABLE m");
        database.execute(
                "SELECT pg_create_logical_replication_slot(current_database(), 'pgoutput')");
    }

    private void awaitSlot(String condition) {
        String query =
                "SELECT count(*) FROM pg_replication_slots WHERE database = current_database() AND "
                        + condition;
        Eventually.holds(() -> assertThat(database.number(query)).as(condition).isOne());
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

    @Test
    void aDroppedSlotIsRefused() throws Exception {
        database.execute(CREATE + "INSERT INTO m VALUES (1, 'a')");
        try (Cli job = start()) {
            awaitEqual(job);
        }
        Eventually.holds(
                () ->
                        database.execute(
                                "SELECT pg_drop_replication_slot(slot_name) FROM"
                                    + " pg_replication_slots WHERE database = current_database()"));

        try (Cli job = start()) {
            assertThat(job.outcome().error(1)).contains("replication slot", "is gone");
        }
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

    @Test
    void aTruncateStopsTheJob() throws Exception {
        database.execute(CREATE + "INSERT INTO m VALUES (1, 'a')");
        try (Cli job = start()) {
            awaitEqual(job);
            database.execute("TRUNCATE m");
            assertThat(job.outcome().error(1)).contains("was truncated");
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
                    SELECT 1                                          | there is no table m
                    CREATE TABLE m (id int PRIMARY KEY, w text)       | has no column 'v'
                    CREATE TABLE m (id int, v text PRIMARY KEY)       | Declare PRIMARY KEY (v)
                    CREATE TABLE m (id int PRIMARY KEY, v text)       | Run ALTER TABLE "public"."m" REPLICA IDENTITY FULL;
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

    /**
     * The source's reader of table m, taken through the steps whose order Flink leaves to chance.
     */
    private static final class SteppedReader
            implements SourceReaderContext, ReaderOutput<Event>, AutoCloseable {
        private final SourceReader<Event, SourceSplitBase> reader;
        private final List<Integer> ids = new ArrayList<>();
        private long checkpointId;

        @SuppressWarnings("unchecked")
        SteppedReader(TestDatabase database) throws Exception {
            RowType columns = RowType.of(new LogicalType[] {new IntType()}, new String[] {"id"});
            WalCapture capture =
                    new WalCapture(
                            new CaptureSpec(
                                    new Database(
                                            database.url(),
                                            "postgres",
                                            "unused",
                                            new Position("job.sql", 1, 1)),
                                    new io.tidemark.ingest.postgres.PostgresDialect(),
                                    new TableChoice("m", false),
                                    new TableShape("m", columns, List.of(0)),
                                    ColumnUse.ALL,
                                    UnreadableValues.REJECT,
                                    StartupMode.INITIAL,
                                    null,
                                    database.name()));
            reader = (SourceReader<Event, SourceSplitBase>) capture.source().createReader(this);
            reader.start();
        }

        static StreamSplit newLog() {
            return new StreamSplit(
                    StreamSplit.STREAM_SPLIT_ID,
                    PostgresOffset.INITIAL_OFFSET,
                    PostgresOffset.NO_STOPPING_OFFSET,
                    new ArrayList<>(),
                    new HashMap<>(),
                    0);
        }

        void add(List<SourceSplitBase> splits) {
            reader.addSplits(splits);
        }

        List<SourceSplitBase> checkpoint() {
            return reader.snapshotState(++checkpointId);
        }

        void completeCheckpoint() throws Exception {
            reader.notifyCheckpointComplete(checkpointId);
        }

        void poll() throws Exception {
            while (reader.pollNext(this) == InputStatus.MORE_AVAILABLE) {}
        }

        /** The ids of the next changes, up to the given one. */
        List<Integer> readThrough(int id) {
            ids.clear();
            Eventually.holds(
                    () -> {
                        poll();
                        assertThat(ids.contains(id)).as("row %d was read", id).isTrue();
                    });
            return List.copyOf(ids);
        }

        @Override
        public void close() throws Exception {
            reader.close();
        }

        @Override
        public void collect(Event event) {
            if (event instanceof Change change) {
                ids.add(change.row().getInt(0));
            }
        }

        @Override
        public void collect(Event event, long timestamp) {
            collect(event);
        }

        @Override
        public SourceOutput<Event> createOutputForSplit(String splitId) {
            return this;
        }

        @Override
        public void releaseOutputForSplit(String splitId) {}

        @Override
        public void emitWatermark(Watermark watermark) {}

        @Override
        public void markIdle() {}

        @Override
        public void markActive() {}

        @Override
        public SourceReaderMetricGroup metricGroup() {
            return UnregisteredMetricsGroup.createSourceReaderMetricGroup();
        }

        @Override
        public Configuration getConfiguration() {
            return new Configuration();
        }

        @Override
        public String getLocalHostName() {
            return "localhost";
        }

        @Override
        public int getIndexOfSubtask() {
            return 0;
        }

        @Override
        public void sendSplitRequest() {}

        @Override
        public void sendSourceEventToCoordinator(SourceEvent event) {}

        @Override
        public UserCodeClassLoader getUserCodeClassLoader() {
            return SimpleUserCodeClassLoader.create(getClass().getClassLoader());
        }
    }
}
