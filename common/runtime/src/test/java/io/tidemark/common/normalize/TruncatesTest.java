package io.tidemark.common.normalize;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.change.BackfillEvent;
import io.tidemark.common.change.Change;
import io.tidemark.common.change.Clocks;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.EventSerializer;
import io.tidemark.common.change.Origin;
import io.tidemark.common.change.Reject;
import io.tidemark.common.change.SnapshotPhase;
import io.tidemark.common.change.TruncateEvent;
import io.tidemark.common.change.WatermarkEvent;
import io.tidemark.common.codec.Bytes;
import io.tidemark.common.format.ColumnUse;
import io.tidemark.common.format.message.MessageReader;
import io.tidemark.common.reconcile.Pairs;
import io.tidemark.common.runtime.KeyedRecord;
import io.tidemark.common.runtime.OperatorHarness;
import io.tidemark.common.runtime.OperatorHarness.Checkpoint;
import io.tidemark.common.state.RepairRequest;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Queue;
import java.util.Random;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Other tools' messages, through the key index or the operator of a plain copy, into a map. */
class TruncatesTest {
    private static final long START_MS = 1_748_764_800_000L;

    private final MessageReader reader =
            new MessageReader(
                    new MessageReader.Format(Pairs.TABLE, MessageReader.Envelope.AUTO, true, null));
    private final Map<Integer, Integer> target = new HashMap<>();
    private final List<Reject> rejects = new ArrayList<>();
    private boolean indexed;
    private OptionalInt versionColumn = OptionalInt.empty();
    private RepairRequest reread = RepairRequest.NONE;
    private Clocks clocks = Clocks.NONE;
    private int changes;
    private OperatorHarness<KeyedRecord<Change>, Event> harness;

    @AfterEach
    void close() throws Exception {
        if (harness != null) {
            deliver();
            rejects.addAll(harness.rejects());
            harness.close();
        }
    }

    private void start(@Nullable Checkpoint from, int parallelism) throws Exception {
        close();
        IndexReaders readers = new IndexReaders(reread, ColumnUse.ALL);
        readers.add(
                "sink:t",
                IndexReaders.Past.IF_ADDED,
                new StreamExecutionEnvironment()
                        .fromSequence(0, 0)
                        .map(n -> null, EventSerializer.TYPE));
        harness =
                OperatorHarness.keyed(
                        indexed
                                ? new ChangelogNormalizeOperator(
                                        Pairs.TABLE,
                                        versionColumn,
                                        Map.of(),
                                        List.of(),
                                        readers,
                                        "job")
                                : new TruncateOperator(Pairs.TABLE, reread),
                        EventSerializer.TYPE);
        if (from == null) {
            harness.start(parallelism);
        } else {
            harness.restore(from, parallelism);
        }
    }

    private void read(int partition, String message) throws Exception {
        Origin origin = new Origin(partition, "m-" + partition, 0, 0, 0);
        for (Event event : reader.read(message.replace('\'', '"').getBytes(UTF_8), null, origin)) {
            if (event instanceof TruncateEvent truncate) {
                for (Bytes group : KeyedRecord.keysOfAllGroups(OperatorHarness.MAX_PARALLELISM)) {
                    harness.send(KeyedRecord.notice(group, truncate));
                }
            } else {
                assertThat(event).isInstanceOf(Change.class);
                harness.send(new Pairs().keyed((Change) event));
            }
        }
    }

    private void deliver() {
        for (Event sent : harness.takeOutput()) {
            Event event = sent instanceof BackfillEvent some ? some.event() : sent;
            if (event instanceof WatermarkEvent watermark) {
                clocks = watermark.clocks();
            } else if (event instanceof Change change) {
                changes++;
                if (indexed) {
                    Pairs.apply(change, target);
                } else if (change.after() == null) {
                    target.remove(change.row().getInt(0));
                } else {
                    target.put(change.row().getInt(0), change.row().getInt(1));
                }
            }
        }
    }

    private void end() throws Exception {
        harness.endInput();
        close();
    }

    /** The message of step {@code n} of a log. Without a row it is a truncate. */
    private static String message(String tool, String table, int n, String op, String row) {
        long ms = START_MS + n;
        String image =
                row.isEmpty() ? "" : ",'%s':%s".formatted(op.equals("d") ? "before" : "after", row);
        String type = Map.of("c", "insert", "d", "delete", "t", "truncate").get(op);
        return switch (tool) {
            // One transaction, so only the position tells.
            case "postgres" ->
                    "{'op':'%s'%s,'source':{'table':'%s','ts_ms':%d,'lsn':%d}}"
                            .formatted(op, image, table, START_MS + 5, n + 1);
            case "mysql" ->
                    "{%s,'source':{'table':'%s','ts_ms':%d,'server_id':1,'file':'bin.%06d','pos':%d}}"
                            .formatted(
                                    row.isEmpty()
                                            ? "'ddl':'TRUNCATE " + table + "','tableChanges':[]"
                                            : "'op':'" + op + "'" + image,
                                    table,
                                    START_MS,
                                    1 + n / 50,
                                    4 + n % 50);
            case "canal" ->
                    "{'database':'d','table':'%s','isDdl':false,'type':'%s','es':%d,'ts':%d,'data':[%s]}"
                            .formatted(table, type, START_MS, ms + 1, row);
            case "maxwell" ->
                    "{'database':'d','table':'%s','type':'%s','ts':%d,'data':%s}"
                            .formatted(
                                    table, type, START_MS / 1_000 + n, row.isEmpty() ? null : row);
            default ->
                    "{'table':'S.%s','op_type':'%s','op_ts':'%s','pos':'%020d'%s}"
                            .formatted(
                                    table,
                                    op.equals("c") ? "I" : op,
                                    Instant.ofEpochMilli(START_MS),
                                    n + 1,
                                    image);
        };
    }

    private static String row(int id, int value) {
        return "{'f0':%d,'f1':%d}".formatted(id, value);
    }

    @ParameterizedTest
    @CsvSource({
        "postgres, true", "postgres, false", "mysql, true", "mysql, false", "canal, true",
        "canal, false", "maxwell, true", "maxwell, false", "ogg, true", "ogg, false"
    })
    void theTargetEqualsTheSourceInWhateverOrderPartitionsAreRead(String tool, boolean withIndex)
            throws Exception {
        indexed = withIndex;
        Random random = new Random(tool.hashCode());
        Map<Integer, Integer> source = new HashMap<>();
        List<Queue<String>> partitions =
                List.of(new ArrayDeque<>(), new ArrayDeque<>(), new ArrayDeque<>());
        for (int n = 0; n < 600; n++) {
            int id = random.nextInt(200);
            String table = "shard" + id % 2;
            if (n % 100 == 70) {
                source.keySet().removeIf(other -> other % 2 == id % 2);
                partitions.get(random.nextInt(3)).add(message(tool, table, n, "t", ""));
            } else if (random.nextInt(5) == 0) {
                source.remove(id);
                partitions.get(id % 3).add(message(tool, table, n, "d", row(id, 0)));
            } else {
                source.put(id, random.nextInt(2));
                partitions.get(id % 3).add(message(tool, table, n, "c", row(id, source.get(id))));
            }
        }
        start(null, 2);
        while (partitions.stream().anyMatch(left -> !left.isEmpty())) {
            int partition = random.nextInt(3);
            for (int i = random.nextInt(150); i > 0 && !partitions.get(partition).isEmpty(); i--) {
                read(partition, partitions.get(partition).remove());
            }
            start(harness.checkpoint(), 1 + random.nextInt(3));
        }
        end();

        assertThat(target).isEqualTo(source).isNotEmpty();
        assertThat(rejects).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aLargeTableIsEmptiedInStepsThatOutliveARescaleAndHoldTheClock(boolean withIndex)
            throws Exception {
        indexed = withIndex;
        start(null, 1);
        // With no time and no table, only the order within the partition tells.
        for (int id = 0; id < 10_000; id++) {
            read(0, "{'op':'c','after':" + row(id, 1) + "}");
        }
        read(0, "{'op':'t','source':{}}");
        for (int id = 0; id < 100; id++) {
            read(0, "{'op':'c','after':" + row(id, 1) + "}");
        }
        OperatorHarness.broadcast(harness, Pairs.watermark(SnapshotPhase.NONE));
        Checkpoint midway = harness.checkpoint();
        deliver();
        assertThat(target).hasSizeBetween(1_000, 9_000);
        assertThat(clocks).isEqualTo(Clocks.NONE);

        start(midway, 2);
        OperatorHarness.broadcast(harness, Pairs.watermark(SnapshotPhase.NONE));
        end();

        assertThat(target).hasSize(100).containsKeys(0, 99);
        assertThat(clocks).isEqualTo(Pairs.CLOCKS);
        assertThat(rejects).isEmpty();
    }

    /** The row is in partition 1. The truncate is in partition 0, at 600 s and position 500. */
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    'table':'m','ts_ms':1748765400000 | true | no time or log position
                    'table':'m','ts_ms':1748765400900 | true | no time or log position
                    'table':'m' | true | no time or log position
                    'ts_ms':1748764800000 | true | name no table
                    'table':'m','db':'other','lsn':1 | true |
                    'table':'m','ts_ms':1748765403000,'lsn':400 | false |
                    'table':'m','ts_ms':1748765397000,'lsn':600 | true |
                    'table':'m','ts_ms':1748769000000,'lsn':1 | true |
                    'table':'m','ts_ms':1748760000000,'lsn':600 | true | no time or log position
                    'connector':'tidemark','table':'m','ts_ms':1748764800000 | true | --resnapshot m
                    """)
    void aRowInDoubtStaysAndTheTruncateIsRejectedOnce(
            String source, boolean stays, @Nullable String cause) throws Exception {
        for (boolean withIndex : List.of(true, false)) {
            indexed = withIndex;
            start(null, 1);
            target.clear();
            rejects.clear();
            read(1, "{'op':'c','after':%s,'source':{%s}}".formatted(row(1, 1), source));
            read(0, "{'op':'t','source':{'table':'m','ts_ms':1748765400000,'lsn':500}}");
            start(harness.checkpoint(), 1);
            read(1, "{'op':'c','after':%s,'source':{%s}}".formatted(row(2, 1), source));
            end();

            assertThat(target).hasSize(stays ? 2 : 0);
            assertThat(rejects)
                    .hasSize(cause == null ? 0 : 1)
                    .allSatisfy(
                            reject -> {
                                assertThat(reject.detail()).contains("was truncated", cause);
                                assertThat(reject.record()).contains("\"op\":\"t\"");
                            });
        }
    }

    @Test
    void aSecondReadingBringsNoTruncatedRowBack() throws Exception {
        indexed = true;
        List<String> log =
                List.of(
                        message("postgres", "m", 1, "c", row(1, 1)),
                        message("postgres", "m", 2, "c", row(2, 1)),
                        message("postgres", "m", 3, "t", ""),
                        message("postgres", "m", 4, "c", row(2, 1)),
                        message("postgres", "m", 5, "c", row(3, 1)));
        // As an earlier release left it: rows without stamps, and the truncate rejected.
        start(null, 1);
        for (int id = 1; id <= 3; id++) {
            read(0, row(id, 1));
        }
        reread = new RepairRequest("--resnapshot m", true);
        start(harness.checkpoint(), 1);
        changes = 0;
        for (String message : log) {
            read(0, message);
        }
        OperatorHarness.broadcast(harness, Pairs.watermark(SnapshotPhase.ENDED));
        start(harness.checkpoint(), 2);
        assertThat(target).containsOnlyKeys(2, 3);
        assertThat(changes).isOne();

        read(0, message("postgres", "m", 6, "t", ""));
        end();
        assertThat(target).isEmpty();
        assertThat(rejects).isEmpty();
    }

    @Test
    void aWriteThatWaitedForTheTruncatesLockStays() throws Exception {
        indexed = true;
        start(null, 1);
        read(0, message("maxwell", "m", 0, "c", row(1, 1)));
        read(0, message("maxwell", "m", 5, "t", ""));
        read(0, message("maxwell", "m", 1, "c", row(2, 1)));
        end();
        assertThat(target).containsOnlyKeys(2);
    }

    @Test
    void versionsStartAnewBehindATruncate() throws Exception {
        indexed = true;
        versionColumn = OptionalInt.of(1);
        start(null, 1);
        read(0, message("postgres", "m", 1, "c", row(1, 5)));
        read(0, message("postgres", "m", 2, "d", row(2, 5)));
        read(0, message("postgres", "m", 3, "t", ""));
        read(0, message("postgres", "m", 4, "c", row(1, 1)));
        read(0, message("postgres", "m", 5, "c", row(2, 1)));
        end();

        assertThat(target).isEqualTo(Map.of(1, 1, 2, 1));
    }
}
