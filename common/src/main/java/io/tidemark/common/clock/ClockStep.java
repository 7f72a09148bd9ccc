package io.tidemark.common.clock;

import io.tidemark.common.bytes.ByteReader;
import io.tidemark.common.bytes.StoredFormat;
import io.tidemark.common.change.Change;
import io.tidemark.common.change.Clocks;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.LaneControl;
import io.tidemark.common.change.LaneSignal;
import io.tidemark.common.change.Progress;
import io.tidemark.common.change.Reject;
import io.tidemark.common.change.SnapshotPhase;
import io.tidemark.common.metrics.SourceLag;
import io.tidemark.common.rejects.DeclarationCheck;
import io.tidemark.common.repair.Repair;
import io.tidemark.common.runtime.Definition;
import io.tidemark.common.runtime.Initializer;
import io.tidemark.common.runtime.JobWarnings;
import io.tidemark.common.runtime.SharedState;
import io.tidemark.common.runtime.Step;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.flink.runtime.io.AvailabilityProvider;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.jspecify.annotations.Nullable;

/**
 * Stands right behind a source, where each input partition is still in order, and runs a {@link
 * TableClock} there.
 *
 * <p>With one input partition it stamps each change with the clocks that the change before it left.
 * So a row is late or not whatever the parallelism, and a replay gives the same result.
 */
public final class ClockStep extends Step<Event, Event> implements Definition.Holder {
    /** How often progress is passed on. Per row it would cost more than the rows themselves. */
    public static final Duration PROGRESS_PERIOD = Duration.ofMillis(100);

    private static final long serialVersionUID = 1L;

    /** A pause in a table's rows after which their writer counts as having stopped. */
    public static final Duration LULL = TableClock.LULL;

    /** So that the rows by which a lane overruns its lead do not depend on the machine's speed. */
    private static final int REVIEW_ROWS = 10_000;

    private static final StoredFormat FORMAT = new StoredFormat("clock", 1);
    private static final StoredFormat TIME_SOURCES = new StoredFormat("time sources", 1);

    private final Definition definition;
    private final List<StreamClock> streams;
    private final boolean singleLane;
    private final Duration idleTimeout;
    private final Repair reread;

    private transient SharedState state;
    private transient SharedState rests;
    private transient TableClock clock;
    private transient Rereading rereading;
    private transient List<ClockReading> readings;
    private transient List<FutureWatch> futureWatches;
    private transient LaneControl reader;
    private transient @Nullable SurveyExchange exchange;
    private transient SourceLag lag;
    private transient boolean sawRow;
    private transient boolean followsReject;
    private transient boolean sawRereading;
    private transient int unreviewedRows;
    private transient @Nullable Progress sent;

    /** Unless {@code singleLane}, the source reports on its lanes by {@link LaneSignal}. */
    public ClockStep(
            Definition definition,
            List<StreamClock> streams,
            boolean singleLane,
            Duration idleTimeout,
            Repair reread) {
        this.reread = reread;
        this.definition = definition;
        this.streams = List.copyOf(streams);
        this.singleLane = singleLane;
        this.idleTimeout = idleTimeout;
    }

    @Initializer
    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        readings = new ArrayList<>();
        futureWatches = streams.stream().map(stream -> new FutureWatch()).toList();
        lag = getMetricGroup().gauge(SourceLag.METRIC, new SourceLag());
        reader = LaneControl.NONE;
        definition.guard(context);
        state = new SharedState(context, FORMAT);

        List<String> kept = streamsThatKeepTheirClocks(new SharedState(context, TIME_SOURCES));
        Map<Integer, Lane> restored = new HashMap<>();
        for (ByteReader stored : state.restored()) {
            while (stored.hasMore()) {
                restored.merge(stored.readInt(), Lane.read(stored, kept), Lane::newer);
            }
        }
        rests = new SharedState(context, WriterRests.FORMAT);
        rests.restored().forEach(stored -> WriterRests.read(stored, restored));
        restored.values().forEach(this::startAddedStreams);
        rereading =
                new Rereading(reread, singleLane, streamsWithoutClock(restored.values()), context);
        clock =
                new TableClock(
                        streams.stream().map(StreamClock::wall).toList(),
                        idleTimeout,
                        restored,
                        InstantSource.system());
    }

    /** By slot. A stream that an edit has given another event time has a blank. */
    private List<String> streamsThatKeepTheirClocks(SharedState timeSources) throws Exception {
        Map<String, String> earlier = new HashMap<>();
        for (ByteReader stored : timeSources.restored()) {
            while (stored.hasMore()) {
                earlier.put(stored.readText(), stored.readText());
            }
        }
        timeSources.store(
                out ->
                        streams.forEach(
                                stream ->
                                        out.writeText(stream.stream())
                                                .writeText(stream.timeSource())));
        return streams.stream()
                .map(
                        stream ->
                                earlier.getOrDefault(stream.stream(), stream.timeSource())
                                                .equals(stream.timeSource())
                                        ? stream.stream()
                                        : "")
                .toList();
    }

    /** On a quiet table, their windows would otherwise stay open until the next row. */
    private void startAddedStreams(Lane lane) {
        for (int to = 0; to < streams.size(); to++) {
            for (int from = 0; from < streams.size(); from++) {
                if (streams.get(to).runsLike(streams.get(from))) {
                    lane.copyIfUnset(from, to);
                }
            }
        }
    }

    private List<String> streamsWithoutClock(Collection<Lane> lanes) {
        Clocks lowest = lanes.stream().map(Lane::clocks).reduce(Clocks::min).orElse(Clocks.NONE);
        return IntStream.range(0, streams.size())
                .filter(slot -> lowest.get(slot) == Clocks.UNSET)
                .mapToObj(slot -> streams.get(slot).stream())
                .toList();
    }

    @Override
    public void open() throws Exception {
        for (StreamClock stream : streams) {
            readings.add(new ClockReading(stream, this));
        }
        if (singleLane) {
            clock.apply(LaneSignal.opened(0, 1));
            rereading.apply(LaneSignal.opened(0, 1));
        }
        if (parallelism() > 1) {
            exchange =
                    new SurveyExchange(
                            getRuntimeContext().getGlobalAggregateManager(),
                            getOperatorID().toHexString(),
                            subtask(),
                            parallelism());
        }

        every(PROGRESS_PERIOD, this::tick);
    }

    @Override
    protected void process(Event event) throws Exception {
        if (event instanceof Change change) {
            pass(change);
        } else if (event instanceof LaneSignal signal) {
            clock.apply(signal);
            boolean wasRereading = rereading.isRunning();
            rereading.apply(signal);
            if (rereading.isRunning() != wasRereading
                    || signal.kind() == LaneSignal.Kind.SNAPSHOT_STARTED
                    || signal.kind() == LaneSignal.Kind.SNAPSHOT_ENDED) {
                flush();
            }
        } else if (event instanceof LaneControl control) {
            reader = control;
            // A task that has ended could not move its lanes' clocks when they fall idle, and
            // Flink completes no checkpoint while only some subtasks of this step have ended.
            reader.setKeptOpen(exchange != null);
        } else if (event instanceof Reject reject) {
            followsReject = true;
            reject(reject);
        }
    }

    private void pass(Change change) throws Exception {
        Lane lane = clock.deliver(singleLane ? 0 : change.origin().lane(), change.snapshot());
        SnapshotPhase before = lane.phase();
        lane.meet(change.snapshot());
        if (lane.phase() != before) {
            flush();
        }
        lag.note(change.origin());
        // The delete that comes with a reject does not show that a record could be read.
        boolean read = change.after() != null || !followsReject;
        followsReject = false;
        if (read && !sawRow) {
            sawRow = true;
            output.collect(DeclarationCheck.FIRST_ROWS, new StreamRecord<>(change));
        }
        emit(
                clock.hasOneLane() && !rereading.isRunning()
                        ? change.withClocks(lane.clocks())
                        : change);
        BinaryRowData after = change.after();
        for (int slot = 0; after != null && slot < readings.size(); slot++) {
            clock.observe(lane, slot, readings.get(slot).timeOf(after));
        }
        if (++unreviewedRows == REVIEW_ROWS) {
            review(false);
        }
    }

    private void tick() {
        lag.measure(System.currentTimeMillis(), isBackPressured());
        if (singleLane) {
            clock.inferFromSilence(isBackPressured() ? Duration.ZERO : PROGRESS_PERIOD);
        }
        review(false);
        if (exchange != null && exchange.endedReaders() == parallelism()) {
            reader.setKeptOpen(false);
        }
        flush();
    }

    private boolean isBackPressured() {
        return !Arrays.stream(getContainingTask().getEnvironment().getAllWriters())
                .allMatch(AvailabilityProvider::isAvailable);
    }

    private void review(boolean inputEnded) {
        unreviewedRows = 0;
        Survey own = clock.review(exchange == null ? Survey.EMPTY : exchange.others(), reader);
        if (exchange != null) {
            exchange.publish(own);
        }
        rereading.levelIfDue(clock, streams);
        long nowMs = System.currentTimeMillis();
        for (int slot = 0; subtask() == 0 && slot < streams.size(); slot++) {
            FutureWatch watch = futureWatches.get(slot);
            watch.note(clock.table().rows(), clock.table().stamps(slot).future(), nowMs);
            if (watch.shouldWarn(nowMs, inputEnded)) {
                JobWarnings.raise(
                        getRuntimeContext().getJobInfo().getJobId(),
                        streams.get(slot).futureWarning());
            }
        }
    }

    @Override
    protected void flush() {
        if (sawRereading && !rereading.isRunning()) {
            // Sinks now delete what was not sent again, which must not be the windows that showed
            // at rest.
            clock.restNow();
        }
        sawRereading = rereading.isRunning();
        Progress own = clock.progress(subtask());
        Progress progress = own == null ? null : rereading.cover(own);
        if (progress != null && !progress.equals(sent)) {
            sent = progress;
            emit(progress);
        }
    }

    @Override
    public void finish() {
        // A short input may end before its first progress.
        flush();
        rereading.finish();
        clock.finish();
        review(true);
        flush();
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        rereading.save();
        // A checkpoint may come before the source has handed all lanes to their new readers.
        Map<Integer, Lane> lanes = clock.toStore(subtask() == 0);
        state.store(
                out -> lanes.forEach((id, lane) -> lane.write(out.writeLong(id), streamNames())));
        rests.store(out -> WriterRests.write(lanes, out));
    }

    private List<String> streamNames() {
        return streams.stream().map(StreamClock::stream).toList();
    }

    @Override
    public void close() throws Exception {
        if (exchange != null) {
            exchange.close();
        }
        for (ClockReading reading : Objects.requireNonNullElse(readings, List.<ClockReading>of())) {
            reading.close();
        }
        super.close();
    }

    @Override
    public Definition definition() {
        return definition;
    }
}
