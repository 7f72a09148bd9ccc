package io.tidemark.common.clock;

import io.tidemark.common.bytes.ByteReader;
import io.tidemark.common.bytes.StoredFormat;
import io.tidemark.common.change.Change;
import io.tidemark.common.change.Clocks;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.LaneSignal;
import io.tidemark.common.change.Progress;
import io.tidemark.common.change.Reject;
import io.tidemark.common.change.SnapshotPhase;
import io.tidemark.common.rejects.DeclarationCheck;
import io.tidemark.common.runtime.Definition;
import io.tidemark.common.runtime.Initializer;
import io.tidemark.common.runtime.SharedState;
import io.tidemark.common.runtime.Step;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.jspecify.annotations.Nullable;

/**
 * Stands right behind a source, where each input partition is still in order, and keeps the clocks.
 *
 * <p>With one input partition it stamps each change with the clocks that the change before it left.
 * So a row is late or not whatever the parallelism, and a replay gives the same result.
 */
public final class ClockStep extends Step<Event, Event> {
    /** How often progress is passed on. Per row it would cost more than the rows themselves. */
    public static final Duration PROGRESS_PERIOD = Duration.ofMillis(100);

    private static final long serialVersionUID = 1L;
    private static final StoredFormat FORMAT = new StoredFormat("clock", 1);

    private final Definition definition;
    private final List<StreamClock> streams;
    private final boolean singleLane;

    private transient SharedState state;
    private transient Map<Integer, Lane> restored;
    private transient Map<Integer, Lane> open;
    private transient List<ClockReading> readings;
    private transient int laneCount;
    private transient boolean sawRow;
    private transient @Nullable Progress sent;

    /** Unless {@code singleLane}, the source announces its lanes by {@link LaneSignal}. */
    public ClockStep(Definition definition, List<StreamClock> streams, boolean singleLane) {
        this.definition = definition;
        this.streams = List.copyOf(streams);
        this.singleLane = singleLane;
    }

    @Initializer
    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        readings = new ArrayList<>();
        open = new HashMap<>();
        restored = new HashMap<>();
        definition.guard(context);
        state = new SharedState(context, FORMAT);
        for (ByteReader stored : state.restored()) {
            while (stored.hasMore()) {
                restored.merge(stored.readInt(), Lane.read(stored, streamNames()), Lane::newer);
            }
        }
    }

    @Override
    public void open() throws Exception {
        for (StreamClock stream : streams) {
            readings.add(new ClockReading(stream, this));
        }
        if (singleLane) {
            apply(LaneSignal.opened(0, 1));
        }
        every(PROGRESS_PERIOD, this::flush);
    }

    @Override
    protected void process(Event event) throws Exception {
        if (event instanceof Change change) {
            pass(change);
        } else if (event instanceof LaneSignal signal) {
            apply(signal);
            flush();
        } else if (event instanceof Reject reject) {
            reject(reject);
        }
    }

    private void pass(Change change) throws Exception {
        Lane lane = lane(singleLane ? 0 : change.origin().lane());
        SnapshotPhase before = lane.phase();
        lane.meet(change.snapshot());
        if (lane.phase() != before) {
            flush();
        }
        if (!sawRow) {
            sawRow = true;
            output.collect(DeclarationCheck.FIRST_ROWS, new StreamRecord<>(change));
        }
        emit(laneCount == 1 ? change.withClocks(lane.clocks()) : change);
        BinaryRowData after = change.after();
        for (int slot = 0; after != null && slot < readings.size(); slot++) {
            lane.observe(slot, readings.get(slot).timeOf(after), change.snapshot());
        }
    }

    private void apply(LaneSignal signal) {
        Lane lane = lane(signal.lane());
        switch (signal.kind()) {
            case OPENED -> laneCount = Math.max(laneCount, signal.laneCount());
            case SNAPSHOT_STARTED -> lane.startSnapshot();
            case SNAPSHOT_ENDED -> lane.endSnapshot();
        }
    }

    private Lane lane(int id) {
        Lane lane = open.get(id);
        if (lane == null) {
            lane = Objects.requireNonNullElseGet(restored.remove(id), Lane::new);
            open.put(id, lane);
        }
        return lane;
    }

    @Override
    protected void flush() {
        if (open.isEmpty()) {
            return;
        }
        Progress progress =
                new Progress(
                        subtask(),
                        open.size(),
                        laneCount,
                        open.size() >= laneCount,
                        open.values().stream()
                                .map(Lane::phase)
                                .reduce(SnapshotPhase.NONE, SnapshotPhase::and),
                        open.values().stream().map(Lane::clocks).reduce(Clocks::min).orElseThrow(),
                        false);
        if (!progress.equals(sent)) {
            sent = progress;
            emit(progress);
        }
    }

    @Override
    public void finish() {
        open.values().stream()
                .filter(lane -> lane.phase() == SnapshotPhase.RUNNING)
                .forEach(Lane::endSnapshot);
        flush();
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        Map<Integer, Lane> lanes = new TreeMap<>(open);
        if (subtask() == 0) {
            // A checkpoint may come before the source has handed these to their new readers.
            lanes.putAll(restored);
        }
        state.store(
                out -> lanes.forEach((id, lane) -> lane.write(out.writeLong(id), streamNames())));
    }

    private List<String> streamNames() {
        return streams.stream().map(StreamClock::stream).toList();
    }

    @Override
    public void close() throws Exception {
        for (ClockReading reading : Objects.requireNonNullElse(readings, List.<ClockReading>of())) {
            reading.close();
        }
        super.close();
    }
}
