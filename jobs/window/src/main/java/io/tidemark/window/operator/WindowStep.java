package io.tidemark.window.operator;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.bytes.ByteReader;
import io.tidemark.common.bytes.Bytes;
import io.tidemark.common.bytes.StoredFormat;
import io.tidemark.common.change.Change;
import io.tidemark.common.change.Clocks;
import io.tidemark.common.change.Early;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.Origin;
import io.tidemark.common.change.Progress;
import io.tidemark.common.change.SnapshotPhase;
import io.tidemark.common.clock.ProgressValve;
import io.tidemark.common.metrics.StreamMeter;
import io.tidemark.common.runtime.Definition;
import io.tidemark.common.runtime.Initializer;
import io.tidemark.common.runtime.JobWarnings;
import io.tidemark.common.runtime.Routed;
import io.tidemark.common.runtime.SharedState;
import io.tidemark.common.runtime.Step;
import io.tidemark.window.engine.AggregateAddition;
import io.tidemark.window.engine.EarlyTime;
import io.tidemark.window.engine.ResultRow;
import io.tidemark.window.engine.Results;
import io.tidemark.window.engine.RowChange;
import io.tidemark.window.engine.WindowEngine;
import io.tidemark.window.tree.Heap;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.util.function.ThrowingRunnable;
import org.jspecify.annotations.Nullable;

/** Runs the engine in Flink: gives it state, timers and the mark, and sends its results on. */
final class WindowStep extends Step<Routed<RowChange>, Event>
        implements Results, Definition.Holder {
    /** How long changes are gathered into one result. AT_ONCE promises a second, all told. */
    static final Duration SHOW_PERIOD = Duration.ofMillis(400);

    private static final StoredFormat MARKS = new StoredFormat("window marks", 1);
    private static final StoredFormat TALLY = new StoredFormat("window tally", 1);

    private final WindowStream stream;

    private transient SharedState marks;
    private transient SharedState tally;
    private transient SharedState earlyState;
    private transient EarlyTime early;
    private transient long restMs;
    private transient Early sentEarly;
    private transient ProgressValve valve;
    private transient FlinkShardStore store;
    private transient WindowEngine engine;
    private transient CacheShare cache;
    private transient ResultRows rows;
    private transient @Nullable Long sentMarkMs;
    private transient SnapshotPhase sentPhase;
    private transient boolean repaired;
    private transient GrowingSelect.@Nullable Growth growth;
    private transient boolean warnedOfGap;

    WindowStep(WindowStream stream) {
        this.stream = stream;
    }

    @Initializer
    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        growth = stream.select().growthSince(stream.definition().guard(context)).orElse(null);
        marks = new SharedState(context, MARKS);
        tally = new SharedState(context, TALLY);
        repaired = stream.admission().repair().claim(context);
        sentPhase = SnapshotPhase.NONE;
        earlyState = new SharedState(context, EarlyTime.FORMAT);
        early =
                context.isRestored() && !repaired
                        ? EarlyTime.restore(earlyState.restored())
                        : new EarlyTime();
        restMs = Clocks.UNSET;
        sentEarly = Early.NONE;
    }

    @Initializer
    @Override
    public void open() throws Exception {
        valve = new ProgressValve();
        rows = new ResultRows(stream, this);
        store = new FlinkShardStore(this, shard -> engine.showDelayed(shard));
        engine = new WindowEngine(stream.spec(), Heap.Limits.DEFAULT, store, this, early);
        cache =
                new CacheShare(
                        getContainingTask()
                                .getEnvironment()
                                .getTaskManagerInfo()
                                .getConfiguration()
                                .get(TaskManagerOptions.NUM_TASK_SLOTS));
        if (repaired) {
            store.clear();
        } else if (growth != null) {
            addAggregates(growth);
        }
        engine.restore(repaired && isRebuilt() ? List.of() : marks.restored());
        if (repaired) {
            engine.expireClosed();
        }
        // Dealt out in turn, so that the sum over all subtasks stays true after a rescaling.
        List<ByteReader> tallies = repaired ? List.of() : tally.restored();
        for (int i = subtask(); i < tallies.size(); i += parallelism()) {
            engine.tally().add(tallies.get(i).readLong(), tallies.get(i).readLong());
        }
        StreamMeter.reportHeld(
                this,
                stream.admission().stream(),
                engine.tally()::openWindows,
                engine.tally()::rows);
        every(SHOW_PERIOD, this::show);
    }

    private void addAggregates(GrowingSelect.Growth added) throws Exception {
        // So that no reader takes a row's time for the clock. The mark itself is not yet restored.
        emit(Progress.ofMark(subtask(), parallelism(), Clocks.UNSET, SnapshotPhase.NONE));
        store.forEachShard(
                new AggregateAddition(
                                stream.spec(),
                                added.isAddedAggregate(),
                                Heap.Limits.DEFAULT,
                                store,
                                early,
                                (partition, before, after) ->
                                        send(partition, before, after, added.addedColumns()))
                        ::applyTo);
    }

    @Override
    protected void process(Routed<RowChange> routed) {
        if (sentMarkMs == null) {
            // Ahead of the first result, so that no reader takes a row's time for the clock.
            sendMark();
        }
        RowChange change = routed.value();
        if (change != null) {
            engine.apply(routed.key(), change);
        } else if (valve.accept(requireNonNull(routed.progress()))) {
            engine.advance(stream.admission().markOf(valve.clocks()));
            engine.showEarly(stream.admission().earlyMarkOf(valve.early()));
            if (stream.admission().restTimeOf(valve.early()) > restMs) {
                restMs = stream.admission().restTimeOf(valve.early());
                engine.rest(restMs);
            }
            if (phase() != sentPhase) {
                // The end of a rebuild must follow every result, or its sink would delete the rest.
                engine.show();
                store.endDelays();
                show();
            }
        }
    }

    private boolean isRebuilt() {
        return stream.admission().repair().readsAgain();
    }

    /** Windows come in no snapshot, unless they all come again. */
    private SnapshotPhase phase() {
        return isRebuilt() ? valve.snapshot() : SnapshotPhase.NONE;
    }

    private void show() {
        engine.fitInto(cache.bytes());
        engine.show();
        sendMark();
    }

    private void sendMark() {
        long markMs = engine.resultMarkMs();
        Early times = sentEarly.max(Early.ofResult(engine.earlyResultMarkMs(), restMs));
        if (sentMarkMs == null || markMs > sentMarkMs || phase() != sentPhase) {
            sentMarkMs = markMs;
        } else if (times.equals(sentEarly)) {
            return;
        }
        sentPhase = phase();
        sentEarly = times;
        emit(Progress.ofMark(subtask(), parallelism(), sentMarkMs, sentPhase).with(times));
    }

    @Override
    protected void flush() {
        engine.save();
        sendMark();
    }

    @Override
    public void finish() {
        flush();
        if (stream.closesAtEnd()) {
            engine.closeAll();
            restMs = Math.max(restMs, stream.admission().clock().wallMs());
        }
        store.endDelays();
        flush();
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        marks.store(engine::describe);
        earlyState.store(early::describe);
        tally.store(
                out ->
                        out.writeLong(engine.tally().rows())
                                .writeLong(engine.tally().openWindows()));
    }

    @Override
    public void change(Bytes partition, @Nullable ResultRow before, @Nullable ResultRow after) {
        send(partition, before, after, List.of());
    }

    /** The old image lacked the given columns when it was sent. */
    private void send(
            Bytes partition,
            @Nullable ResultRow before,
            @Nullable ResultRow after,
            List<Integer> unsent) {
        ThrowingRunnable.unchecked(
                        () -> {
                            BinaryRowData old = rows.of(partition, before, reportedWhenNew -> {});
                            if (old != null && !unsent.isEmpty()) {
                                old = rows.withNulls(old, unsent);
                            }
                            BinaryRowData now = rows.of(partition, after, this::reject);
                            if (!Objects.equals(old, now)) {
                                emit(Change.of(old, now, Origin.computed()));
                            }
                        })
                .run();
    }

    @Override
    public void leftUnfilled(ResultRow.Window next) {
        if (!warnedOfGap) {
            warnedOfGap = true;
            JobWarnings.raise(
                    getRuntimeContext().getJobInfo().getJobId(),
                    "stream '"
                            + stream.admission().stream()
                            + "' leaves the gap before "
                            + TimestampData.fromEpochMillis(next.start().ms())
                            + " unfilled, as it has more than 100,000 windows. Check the times of"
                            + " the rows on both sides.");
        }
    }

    @Override
    public void close() throws Exception {
        if (cache != null) {
            cache.close();
        }
        if (rows != null) {
            rows.close();
        }
        super.close();
    }

    @Override
    public Definition definition() {
        return stream.definition();
    }
}
