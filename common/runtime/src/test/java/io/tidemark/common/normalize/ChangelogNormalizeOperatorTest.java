package io.tidemark.common.normalize;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidemark.common.change.BackfillEvent;
import io.tidemark.common.change.BinaryRows;
import io.tidemark.common.change.Change;
import io.tidemark.common.change.Clocks;
import io.tidemark.common.change.EarlyFireTimes;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.EventSerializer;
import io.tidemark.common.change.Origin;
import io.tidemark.common.change.RowCodec;
import io.tidemark.common.change.SnapshotPhase;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.change.WatermarkEvent;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.format.ColumnUse;
import io.tidemark.common.format.RowWriter;
import io.tidemark.common.runtime.KeyedRecord;
import io.tidemark.common.runtime.OperatorHarness;
import io.tidemark.common.runtime.OperatorHarness.Checkpoint;
import io.tidemark.common.state.RepairRequest;
import io.tidemark.common.state.StateSignature;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.Random;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A change is spelt "before>after", and one for only some readers starts with their names. */
class ChangelogNormalizeOperatorTest {
    private static final RepairRequest RESNAPSHOT = new RepairRequest("--resnapshot m", true);

    // What the next start() runs.
    private TableShape table = table("id INT, v INT", 0);
    private OptionalInt versionColumn = OptionalInt.empty();
    private RepairRequest reread = RepairRequest.NONE;
    private List<String> readers = List.of("sink:a");

    private OperatorHarness<KeyedRecord<Change>, Event> harness;

    @AfterEach
    void close() throws Exception {
        if (harness != null) {
            harness.close();
        }
    }

    private static TableShape table(String columns, int key) {
        RowType type =
                (RowType)
                        LogicalTypeParser.parse(
                                "ROW<" + columns + ">", RowType.class.getClassLoader());
        return new TableShape("m", type, List.of(key));
    }

    private void start(@Nullable Checkpoint from, int parallelism) throws Exception {
        close();
        IndexReaders all = new IndexReaders(reread, ColumnUse.ALL);
        DataStream<Event> unused =
                new StreamExecutionEnvironment()
                        .fromSequence(0, 0)
                        .map(n -> null, EventSerializer.TYPE);
        readers.forEach(reader -> all.add(reader, IndexReaders.Past.IF_ADDED, unused));
        harness =
                OperatorHarness.keyed(
                        new ChangelogNormalizeOperator(
                                table, versionColumn, Map.of(), List.of(), all, "job"),
                        EventSerializer.TYPE);
        if (from == null) {
            harness.start(parallelism);
        } else {
            harness.restore(from, parallelism);
        }
    }

    private void upsert(Object... values) throws Exception {
        send(Change.of(null, row(values), Origin.computed()));
    }

    private void readAgain(Object... values) throws Exception {
        send(new Change(null, row(values), true, Origin.computed(), Clocks.NONE));
    }

    private void delete(Object... values) throws Exception {
        send(Change.of(row(values), null, Origin.computed()));
    }

    private BinaryRowData row(Object... values) {
        return new BinaryRows(table.rowType()).copyOf(GenericRowData.of(values));
    }

    private void send(Change change) throws Exception {
        harness.send(KeyedRecord.value(RowCodec.ofKey(table).encode(change.row()), change));
    }

    private void announce(SnapshotPhase phase) throws Exception {
        OperatorHarness.broadcast(
                harness,
                new WatermarkEvent(0, 1, 1, true, phase, Clocks.NONE, false, EarlyFireTimes.NONE));
    }

    private List<String> takeChanges() {
        List<String> changes = new ArrayList<>();
        for (Event event : harness.takeOutput()) {
            if (event instanceof Change change) {
                changes.add(spell(change));
            } else if (event instanceof BackfillEvent some
                    && some.event() instanceof Change change) {
                changes.add(some.readers() + " " + spell(change));
            }
        }
        return changes;
    }

    private Map<String, String> storedClauses() throws Exception {
        var state =
                new ListStateDescriptor<>(
                        StateSignature.STATE, BytePrimitiveArraySerializer.INSTANCE);
        var backend = harness.subtask(0).getOperator().getOperatorStateBackend();
        return StateSignature.read(backend.getUnionListState(state).get().iterator().next());
    }

    private String spell(Change change) {
        return spell(change.before()) + ">" + spell(change.after());
    }

    private String spell(@Nullable BinaryRowData row) {
        return row == null ? "" : String.join(",", new RowWriter(table.rowType()).cells(row));
    }

    @Test
    void eachChangeGetsTheHeldRowAsItsBeforeImageAndRepeatsAreSkipped() throws Exception {
        start(null, 1);

        upsert(1, 10);
        upsert(1, 10);
        upsert(1, 11);
        delete(1, null);
        delete(1, null);

        assertThat(takeChanges()).containsExactly(">1,10", "1,10>1,11", "1,11>");
    }

    @ParameterizedTest
    @CsvSource({"1, 1", "1, 3", "3, 1", "3, 2"})
    void aRestoreAtAnyParallelismHasExactlyTheCheckpointsRows(int from, int to) throws Exception {
        Random random = new Random(from * 10L + to);
        Map<Integer, String> model = new HashMap<>();
        start(null, from);
        assertRandomChangesFollow(model, random);
        Checkpoint checkpoint = harness.checkpoint();
        assertRandomChangesFollow(new HashMap<>(model), random);

        start(checkpoint, to);

        assertRandomChangesFollow(model, random);
    }

    private void assertRandomChangesFollow(Map<Integer, String> model, Random random)
            throws Exception {
        for (int i = 0; i < 100; i++) {
            int id = random.nextInt(30);
            int value = random.nextInt(4);
            String after = value == 0 ? "" : id + "," + value;
            String before = Objects.requireNonNullElse(model.put(id, after), "");
            if (value == 0) {
                delete(id, null);
            } else {
                upsert(id, value);
            }
            assertThat(takeChanges())
                    .isEqualTo(before.equals(after) ? List.of() : List.of(before + ">" + after));
        }
    }

    @Test
    void aTombstoneOutlivesARescaleAndStopsOlderVersions() throws Exception {
        versionColumn = OptionalInt.of(1);
        start(null, 2);
        upsert(1, 3);
        delete(1, 5);

        start(harness.checkpoint(), 3);
        upsert(1, 4);
        upsert(1, 5);
        upsert(1, 6);

        assertThat(takeChanges()).containsExactly(">1,6");
    }

    @Test
    void rowsOfEveryEarlierColumnListAreConverted() throws Exception {
        start(null, 1);
        upsert(1, 10);
        table = table("id INT, v INT, w INT", 0);
        start(harness.checkpoint(), 2);
        upsert(2, 20, 21);

        table = table("id INT, w BIGINT", 0);
        start(harness.checkpoint(), 1);
        delete(1, null);
        delete(2, null);

        assertThat(takeChanges()).containsExactly("1,null>", "2,21>");
    }

    @Test
    void anotherKeyIsRefused() throws Exception {
        start(null, 1);
        Checkpoint checkpoint = harness.checkpoint();
        table = table("id INT, v INT", 1);

        assertThatThrownBy(() -> start(checkpoint, 1))
                .isInstanceOf(NonRecoverableException.class)
                .hasMessageContaining("PRIMARY KEY was [id] and is now [v]");
    }

    @Test
    void anAddedReaderGetsTheHeldRowsOnce() throws Exception {
        start(null, 1);
        upsert(1, 10);
        upsert(2, 20);
        upsert(3, 30);
        delete(2, null);

        readers = List.of("sink:a", "sink:b");
        start(harness.checkpoint(), 3);
        Checkpoint next = harness.checkpoint();
        assertThat(takeChanges()).containsExactlyInAnyOrder("[sink:b] >1,10", "[sink:b] >3,30");

        start(next, 2);
        harness.checkpoint();
        assertThat(takeChanges()).isEmpty();
    }

    @Test
    void aSecondReadingOutlivesARescaleAndEndsWithOnlyTheDifference() throws Exception {
        start(null, 1);
        upsert(1, 10);
        upsert(2, 20);
        upsert(3, 30);
        reread = RESNAPSHOT;
        start(harness.checkpoint(), 2);
        announce(SnapshotPhase.RUNNING);
        readAgain(1, 10);
        readAgain(2, 21);
        Checkpoint halfWay = harness.checkpoint();
        assertThat(takeChanges()).isEmpty();
        assertThat(storedClauses())
                .as("so that no edit drops the index now")
                .containsEntry("stage", "GATHERING");

        reread = RepairRequest.NONE;
        assertThatThrownBy(() -> start(halfWay, 2)).hasMessageContaining("was being read again");

        reread = RESNAPSHOT;
        start(halfWay, 3);
        upsert(4, 40);
        announce(SnapshotPhase.ENDED);
        assertThat(takeChanges())
                .containsExactlyInAnyOrder(
                        "[sink:a] 2,20>2,21", "[sink:a] 3,30>", "[sink:a] >4,40");

        start(harness.checkpoint(), 1);
        assertThat(storedClauses()).containsEntry("stage", "DONE");
        upsert(4, 41);
        assertThat(takeChanges())
                .as("the same flag does not read again")
                .containsExactly("4,40>4,41");
    }
}
