package io.tidemark.common.normalize;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.change.BackfillEvent;
import io.tidemark.common.change.Change;
import io.tidemark.common.change.Clocks;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.EventSerializer;
import io.tidemark.common.change.SnapshotPhase;
import io.tidemark.common.change.WatermarkEvent;
import io.tidemark.common.format.ColumnUse;
import io.tidemark.common.reconcile.Pairs;
import io.tidemark.common.runtime.KeyedRecord;
import io.tidemark.common.runtime.OperatorHarness;
import io.tidemark.common.runtime.OperatorHarness.Checkpoint;
import io.tidemark.common.state.RepairRequest;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Repairs of a key index, with changes, crashes and rescales at random between their steps. */
class IndexRepairTest {
    private static final int ROWS = 20_000;

    /** The source, and what each reader has. */
    private record World(Map<Integer, Integer> source, Map<String, Map<Integer, Integer>> readers) {
        World copy() {
            World copy = new World(new HashMap<>(source), new TreeMap<>());
            readers.forEach((name, rows) -> copy.readers.put(name, new HashMap<>(rows)));
            return copy;
        }
    }

    private final Pairs pairs = new Pairs();
    private World world = new World(new HashMap<>(), new TreeMap<>());
    private RepairRequest reread = RepairRequest.NONE;
    private OperatorHarness<KeyedRecord<Change>, Event> harness;

    /** The ids whose rows differ at some time from those that the reader 'kept' started with. */
    private final Set<Integer> changed = new HashSet<>();

    /** The readers that have seen a clock since the last start. */
    private final Set<String> clocked = new HashSet<>();

    @AfterEach
    void close() throws Exception {
        if (harness != null) {
            harness.close();
        }
    }

    private void start(@Nullable Checkpoint from, int parallelism) throws Exception {
        close();
        clocked.clear();
        IndexReaders all = new IndexReaders(reread, ColumnUse.ALL);
        DataStream<Event> unused =
                new StreamExecutionEnvironment()
                        .fromSequence(0, 0)
                        .map(n -> null, EventSerializer.TYPE);
        for (String reader : world.readers.keySet()) {
            boolean again = reader.equals("rebuilt");
            all.add(reader, again ? IndexReaders.Past.AGAIN : IndexReaders.Past.IF_ADDED, unused);
        }
        harness =
                OperatorHarness.keyed(
                        new ChangelogNormalizeOperator(
                                Pairs.TABLE, OptionalInt.empty(), Map.of(), List.of(), all, "job"),
                        EventSerializer.TYPE);
        if (from == null) {
            harness.start(parallelism);
        } else {
            harness.restore(from, parallelism);
        }
    }

    private Checkpoint fill(String... readers) throws Exception {
        for (String reader : readers) {
            world.readers.put(reader, new HashMap<>());
        }
        start(null, 2);
        for (int id = 0; id < ROWS; id++) {
            set(id, 1);
        }
        Checkpoint filled = checkpoint();
        changed.clear();
        return filled;
    }

    private void set(int id, @Nullable Integer value) throws Exception {
        world.source.compute(id, (unused, old) -> value);
        changed.add(id);
        harness.send(pairs.set(id, value));
    }

    private void readAgain(int id, @Nullable Integer value) throws Exception {
        world.source.compute(id, (unused, old) -> value);
        changed.add(id);
        KeyedRecord<Change> keyed = pairs.set(id, value);
        Change change = requireNonNull(keyed.value());
        harness.send(KeyedRecord.value(keyed.key(), change.asSnapshot()));
    }

    @Test
    void theOtherReadersGetEachVersionThatIsNewAndNoneOfTheHistory() throws Exception {
        Checkpoint filled = fill("kept");
        reread = new RepairRequest("--resnapshot m", true);
        start(filled, 1);
        OperatorHarness.broadcast(harness, Pairs.watermark(SnapshotPhase.RUNNING));
        readAgain(0, 7);
        set(0, 2);
        set(0, 3);
        set(0, null);

        assertThat(
                        harness.takeOutput().stream()
                                .map(event -> ((BackfillEvent) event).event())
                                .filter(Change.class::isInstance)
                                .map(event -> ((Change) event).after())
                                .map(row -> row == null ? "gone" : "v" + row.getInt(1)))
                .containsExactly("v2", "v3", "gone");
    }

    private Checkpoint checkpoint() throws Exception {
        Checkpoint checkpoint = harness.checkpoint();
        deliver();
        harness.complete(checkpoint);
        return checkpoint;
    }

    private void deliver() {
        Set<String> nowClocked = new HashSet<>();
        for (Event sent : harness.takeOutput()) {
            Event event = sent instanceof BackfillEvent some ? some.event() : sent;
            for (String reader :
                    sent instanceof BackfillEvent some ? some.readers() : world.readers.keySet()) {
                if (event instanceof Change change) {
                    Pairs.apply(change, requireNonNull(world.readers.get(reader)));
                    assertThat(!reader.equals("kept") || changed.contains(change.row().getInt(0)))
                            .as("only rows that have changed are sent")
                            .isTrue();
                }
                Clocks clocks =
                        event instanceof Change change
                                ? change.clocks()
                                : ((WatermarkEvent) event).clocks();
                if (!clocks.equals(Clocks.NONE)) {
                    nowClocked.add(reader);
                }
            }
        }
        for (String reader : nowClocked) {
            assertThat(world.source.equals(world.readers.get(reader)))
                    .as("%s sees a clock only once it has all rows", reader)
                    .isTrue();
        }
        clocked.addAll(nowClocked);
    }

    /** Goes on until all readers see clocks, and returns the number of checkpoints that took. */
    private int runWithCrashes(Random random, SnapshotPhase phase, @Nullable String addedMidway)
            throws Exception {
        Checkpoint last = checkpoint();
        World saved = world.copy();
        int checkpoints = 0;
        for (int crashes = 0; clocked.size() < world.readers.size(); ) {
            assertThat(checkpoints).isLessThan(500);
            OperatorHarness.broadcast(harness, Pairs.watermark(phase));
            for (int i = 0; i < 50; i++) {
                // A few keys change again and again.
                int id = random.nextInt(random.nextBoolean() ? 40 : ROWS + 100);
                set(id, random.nextInt(3) == 0 ? null : random.nextInt(3));
            }
            harness.advance(OperatorHarness.TICK);
            deliver();
            if (random.nextInt(4) > 0) {
                last = checkpoint();
                saved = world.copy();
                checkpoints++;
            }
            if (crashes < 8 && random.nextInt(3) == 0) {
                world = saved.copy();
                if (++crashes == 3 && addedMidway != null) {
                    world.readers.put(addedMidway, new HashMap<>());
                    saved = world.copy();
                }
                start(last, 1 + random.nextInt(3));
            }
        }
        return checkpoints;
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void aSecondReadingLeavesEveryReaderWithTheSourcesRows(long seed) throws Exception {
        Random random = new Random(seed);
        Checkpoint filled = fill("kept", "rebuilt");
        world.readers.put("rebuilt", new HashMap<>());
        world.source.clear();
        reread = new RepairRequest("--rebuild s", true);
        start(filled, 3);
        OperatorHarness.broadcast(harness, Pairs.watermark(SnapshotPhase.RUNNING));
        for (int id = 0; id < ROWS + 50; id++) {
            // A topic brings older values too.
            readAgain(id, 7);
            readAgain(id, random.nextInt(5) == 0 ? null : random.nextInt(3));
            if (id < ROWS && Integer.valueOf(1).equals(world.source.get(id))) {
                changed.remove(id);
            }
        }

        assertThat(runWithCrashes(random, SnapshotPhase.ENDED, "added")).isGreaterThan(3);
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void addedReadersGetEachRowOnceWhileTheOthersKeepTheirClocks(long seed) throws Exception {
        Checkpoint filled = fill("kept");
        world.readers.put("added", new HashMap<>());
        start(filled, 1);
        OperatorHarness.broadcast(harness, Pairs.watermark(SnapshotPhase.NONE));
        harness.advance(OperatorHarness.TICK);
        deliver();
        assertThat(clocked).containsExactly("kept");
        assertThat(world.readers.get("added")).hasSizeBetween(1, ROWS - 1);

        runWithCrashes(new Random(seed), SnapshotPhase.NONE, "later");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void theEndOfInputFinishesARepairWithoutAnyCheckpoint(int parallelism) throws Exception {
        Checkpoint filled = fill("kept");
        world.source.clear();
        reread = new RepairRequest("--resnapshot m", true);
        start(filled, parallelism);
        for (int id = 0; id < ROWS; id++) {
            set(id, id % 2 == 0 ? null : 2);
        }
        OperatorHarness.broadcast(harness, Pairs.watermark(SnapshotPhase.ENDED));
        harness.endInput();
        deliver();

        assertThat(clocked).containsExactly("kept");
    }
}
