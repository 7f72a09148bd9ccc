package io.tidemark.common.reconcile.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidemark.common.change.BinaryRows;
import io.tidemark.common.change.Change;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.EventSerializer;
import io.tidemark.common.change.Origin;
import io.tidemark.common.change.SnapshotPhase;
import io.tidemark.common.change.WatermarkEvent;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.codec.Bytes;
import io.tidemark.common.connector.SinkScanner;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.reconcile.Pairs;
import io.tidemark.common.runtime.KeyedRecord;
import io.tidemark.common.runtime.OperatorHarness;
import io.tidemark.common.runtime.OperatorHarness.Checkpoint;
import io.tidemark.common.state.RepairRequest;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Random;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The sink starts with the ids below {@link #ROWS}, each with the value 1. */
@Timeout(120)
class ReconcileOperatorTest {
    private static final int ROWS = 12_000;

    private final Pairs pairs = new Pairs();
    private Map<Integer, Integer> source = new HashMap<>();
    private Map<Integer, Integer> sink = new HashMap<>();
    private final Set<Integer> changed = new HashSet<>();
    private final Set<Integer> changedLive = new HashSet<>();
    private boolean written;
    private boolean ended;

    private record Scanner(boolean fails) implements SinkScanner, SinkScanner.Reader {
        @Override
        public OptionalInt versionColumn() {
            return OptionalInt.empty();
        }

        @Override
        public Reader open() {
            return this;
        }

        @Override
        public Kept keptAs(BinaryRowData row) {
            return new Kept(
                    new Bytes(new ByteWriter().writeText("id " + row.getInt(0)).toArray()),
                    new Bytes(BinaryRows.toBytes(row)));
        }

        @Override
        public boolean hasLostRows() {
            return false;
        }

        /** With a history, as a topic has. */
        @Override
        public void replay(BiConsumer<Kept, Change> reader) {
            Pairs pairs = new Pairs();
            for (int id = 0; id < ROWS + 10; id++) {
                BinaryRowData old = pairs.row(id, 2);
                BinaryRowData now = id < ROWS ? pairs.row(id, 1) : null;
                reader.accept(keptAs(old), Change.of(null, old, Origin.computed()));
                reader.accept(
                        keptAs(now == null ? old : now), Change.of(old, now, Origin.computed()));
            }
            if (fails) {
                throw new NonRecoverableException("the last row is another job's");
            }
        }
    }

    private OperatorHarness<KeyedRecord<Change>, Event> gather(Random random, boolean scanFails)
            throws Exception {
        IntStream.range(0, ROWS).forEach(id -> sink.put(id, 1));
        OperatorHarness<KeyedRecord<Change>, Event> harness =
                OperatorHarness.keyed(
                                new ReconcileOperator(
                                        Pairs.TABLE,
                                        new Scanner(scanFails),
                                        new RepairRequest("--resnapshot m", true),
                                        new StaleRowPolicy("t", false, null),
                                        "job"),
                                EventSerializer.TYPE)
                        .start(1);
        OperatorHarness.broadcast(harness, Pairs.watermark(SnapshotPhase.RUNNING));
        for (int id = 0; id < ROWS + 50; id++) {
            harness.send(set(id, 7));
            harness.send(set(id, random.nextInt(3) == 0 ? null : random.nextInt(3)));
            if (id >= ROWS || !Integer.valueOf(1).equals(source.get(id))) {
                changed.add(id);
            }
        }
        return harness;
    }

    private KeyedRecord<Change> set(int id, @Nullable Integer value) {
        Integer old = value == null ? source.remove(id) : source.put(id, value);
        return pairs.keyed(
                Change.of(
                        old == null ? null : pairs.row(id, old),
                        value == null ? null : pairs.row(id, value),
                        Origin.computed()));
    }

    private int deliver(OperatorHarness<KeyedRecord<Change>, Event> harness) {
        int changes = 0;
        for (Event event : harness.takeOutput()) {
            if (event instanceof Change change) {
                changes++;
                Pairs.apply(change, sink);
                int id = change.row().getInt(0);
                if (!changedLive.contains(id)) {
                    assertThat(changed.contains(id)).as("%s has changed", id).isTrue();
                    assertThat(sink.get(id)).as("no older value").isEqualTo(source.get(id));
                    assertThat(written && change.after() == null).as("deletes first").isFalse();
                    written |= change.after() != null;
                }
            } else if (event instanceof WatermarkEvent watermark) {
                ended = watermark.snapshot() == SnapshotPhase.ENDED;
            }
        }
        return changes;
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4})
    void theSinkGetsTheDifferenceInStepsThroughChangesAndCrashes(long seed) throws Exception {
        Random random = new Random(seed);
        try (var harness = gather(random, false)) {
            for (int crashes = 0; !ended; ) {
                OperatorHarness.broadcast(harness, Pairs.watermark(SnapshotPhase.ENDED));
                Checkpoint last = harness.checkpoint();
                harness.complete(last);
                deliver(harness);
                Map<Integer, Integer> savedSource = new HashMap<>(source);
                Map<Integer, Integer> savedSink = new HashMap<>(sink);
                boolean savedWritten = written;
                for (int i = 0; i < 20; i++) {
                    int id = random.nextInt(random.nextBoolean() ? 20 : ROWS);
                    changedLive.add(id);
                    boolean deletes = source.containsKey(id) && random.nextBoolean();
                    harness.send(set(id, deletes ? null : random.nextInt(3)));
                }
                harness.advance(OperatorHarness.TICK);
                assertThat(deliver(harness)).isLessThan(ROWS * 3 / 4);
                if (!ended && crashes < 8 && random.nextInt(sink.size() == ROWS ? 8 : 2) == 0) {
                    crashes++;
                    source = savedSource;
                    sink = savedSink;
                    written = savedWritten;
                    harness.restore(last, 1);
                }
            }
        }
        assertThat(sink.equals(source)).isTrue();
    }

    @Test
    void theEndOfInputFinishesItWithoutAnyCheckpoint() throws Exception {
        try (var harness = gather(new Random(1), false)) {
            OperatorHarness.broadcast(harness, Pairs.watermark(SnapshotPhase.ENDED));
            harness.endInput();
            deliver(harness);
        }
        assertThat(ended).isTrue();
        assertThat(sink.equals(source)).isTrue();
    }

    @Test
    void aScanThatFailsEndsTheJobWithItsCauseAndChangesNothing() throws Exception {
        try (var harness = gather(new Random(1), true)) {
            OperatorHarness.broadcast(harness, Pairs.watermark(SnapshotPhase.ENDED));
            assertThatThrownBy(harness::endInput)
                    .isInstanceOf(NonRecoverableException.class)
                    .hasMessageContaining("another job's");
            assertThat(deliver(harness)).isZero();
        }
    }
}
