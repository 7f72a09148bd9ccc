package io.tidemark.window.operator;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.change.Change;
import io.tidemark.common.change.Clocks;
import io.tidemark.common.change.EarlyFireTimes;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.Origin;
import io.tidemark.common.change.SnapshotPhase;
import io.tidemark.common.change.WatermarkEvent;
import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.Bytes;
import io.tidemark.common.codec.StoredFormat;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.error.UnusableStateException;
import io.tidemark.common.eventtime.WatermarkValve;
import io.tidemark.common.flink.TaskInternals;
import io.tidemark.common.metrics.StreamMetrics;
import io.tidemark.common.runtime.BaseOperator;
import io.tidemark.common.runtime.Initializer;
import io.tidemark.common.runtime.JobWarnings;
import io.tidemark.common.runtime.KeyedRecord;
import io.tidemark.common.runtime.Pacer;
import io.tidemark.common.state.StateSignature;
import io.tidemark.common.state.UnionState;
import io.tidemark.window.engine.AggregateAddition;
import io.tidemark.window.engine.EarlyFiring;
import io.tidemark.window.engine.ResultCollector;
import io.tidemark.window.engine.ResultRow;
import io.tidemark.window.engine.RowChange;
import io.tidemark.window.engine.Steps;
import io.tidemark.window.engine.WindowEngine;
import io.tidemark.window.tree.HeapBudget;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.apache.flink.annotation.VisibleForTesting;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.util.IOUtils;
import org.apache.flink.util.function.ThrowingRunnable;
import org.jspecify.annotations.Nullable;

/** Runs a {@link WindowEngine} on Flink's state and timers, and emits its results and watermark. */
final class WindowOperator extends BaseOperator<KeyedRecord<RowChange>, Event>
        implements ResultCollector, StateSignature.Holder {
    /** How long changes are buffered before they are emitted. AT_ONCE promises a second in all. */
    static final Duration EMIT_PERIOD = Duration.ofMillis(400);

    private static final StoredFormat WATERMARKS = new StoredFormat("window marks", 1);
    private static final StoredFormat EARLY = new StoredFormat("early windows", 1);
    private static final StoredFormat SIZES = new StoredFormat("window tally", 1, 2);

    private final WindowStream stream;

    private transient UnionState watermarks;
    private transient UnionState sizes;
    private transient UnionState earlyState;
    private transient EarlyFiring early;
    private transient long restMs;
    private transient EarlyFireTimes sentEarly;
    private transient WatermarkValve valve;
    private transient FlinkShardStore store;
    private transient WindowEngine engine;
    private transient Pacer pacer;
    private transient CacheShare cache;
    private transient @Nullable Steps steps;
    private transient ResultRows rows;
    private transient @Nullable ShownWindows shown;
    private transient @Nullable Long sentWatermarkMs;
    private transient SnapshotPhase sentPhase;
    private transient boolean repaired;
    private transient GrowingSelect.@Nullable Growth growth;
    private transient boolean warnedOfGap;

    WindowOperator(WindowStream stream) {
        this.stream = stream;
    }

    @Initializer
    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        growth = stream.select().growthSince(stream.signature().guard(context)).orElse(null);
        watermarks = new UnionState(context, WATERMARKS);
        sizes = new UnionState(context, SIZES);
        repaired = stream.lateDataSpec().repair().claim(context);
        sentPhase = SnapshotPhase.NONE;
        earlyState = new UnionState(context, EARLY);
        early =
                context.isRestored() && !repaired
                        ? EarlyFiring.restore(earlyState.restored())
                        : new EarlyFiring();
        restMs = Clocks.UNSET;
        sentEarly = EarlyFireTimes.NONE;
        store =
                new FlinkShardStore(
                        this, context, shard -> refusing(() -> engine.emitDelayed(shard)));
    }

    @Initializer
    @Override
    public void open() throws Exception {
        valve = new WatermarkValve();
        rows = new ResultRows(stream, this);

        engine = new WindowEngine(stream.spec(), HeapBudget.Limits.DEFAULT, store, this, early);
        if (stream.steps() != null) {
            steps =
                    new Steps(
                            stream.steps(),
                            stream.spec(),
                            engine,
                            store,
                            HeapBudget.Limits.DEFAULT);
        }
        if (stream.result().last() != null) {
            shown = new ShownWindows(stream, this, store, this::send, this::reject);
        }
        pacer = new Pacer(this, this::step);
        cache = new CacheShare(TaskInternals.slots(this));
        if (repaired) {
            store.clear();
        } else if (growth != null) {
            GrowingSelect.Growth added = growth;
            refusing(() -> addAggregates(added));
        }
        engine.restore(repaired && isRebuilt() ? List.of() : watermarks.restored());
        if (repaired) {
            engine.expireClosed();
        }
        // Dealt round-robin, so that the sum over all subtasks stays true after a rescaling.
        List<ByteReader> tallies = repaired ? List.of() : sizes.restored();
        for (int i = subtask(); i < tallies.size(); i += parallelism()) {
            engine.size().add(tallies.get(i));
        }
        StreamMetrics.reportHeld(
                this,
                stream.lateDataSpec().stream(),
                engine.size()::openWindows,
                engine.size()::rows);
        every(
                EMIT_PERIOD,
                () ->
                        refusing(
                                () -> {
                                    emitResults();
                                    pacer.resume();
                                }));
    }

    /** Runs work that reads the engine's pages, and ends the job if those are unusable. */
    static <E extends Exception> void refusing(ThrowingRunnable<E> work) throws E {
        try {
            work.run();
        } catch (UnusableStateException e) {
            throw new NonRecoverableException(requireNonNull(e.getMessage()));
        }
    }

    private void addAggregates(GrowingSelect.Growth added) throws Exception {
        // Tells readers to follow watermarks, not rows. The real watermark is not restored yet.
        emit(
                WatermarkEvent.ofWatermark(
                        subtask(), parallelism(), Clocks.UNSET, SnapshotPhase.NONE));
        store.forEachShard(
                new AggregateAddition(
                                stream.spec(),
                                added.isAddedAggregate(),
                                HeapBudget.Limits.DEFAULT,
                                store,
                                early,
                                (partition, before, after) ->
                                        send(partition, before, after, added.addedColumns()))
                        ::applyTo);
    }

    @Override
    protected void process(KeyedRecord<RowChange> keyed) {
        refusing(() -> apply(keyed));
    }

    private void apply(KeyedRecord<RowChange> keyed) {
        if (sentWatermarkMs == null) {
            // Before the first result, so that readers follow watermarks and not the rows' times.
            sendWatermark();
        }
        RowChange change = keyed.value();
        if (change != null && steps != null) {
            steps.apply(keyed.key(), change);
        } else if (change != null) {
            engine.apply(keyed.key(), change);
        } else if (valve.accept(requireNonNull(keyed.progress()))) {
            flushSteps();
            engine.advance(stream.lateDataSpec().watermarkOf(valve.clocks()));
            engine.emitEarly(stream.lateDataSpec().earlyWatermarkOf(valve.early()));
            if (stream.lateDataSpec().restTimeOf(valve.early()) > restMs) {
                restMs = stream.lateDataSpec().restTimeOf(valve.early());
                engine.rest(restMs);
            }
            if (phase() != sentPhase) {
                emitResults();
            }
        }
    }

    private void flushSteps() {
        if (steps != null) {
            steps.flush();
        }
    }

    private boolean isRebuilt() {
        return stream.lateDataSpec().repair().readsAgain();
    }

    /** The result is a snapshot only in a rebuild, when all its windows are emitted again. */
    private SnapshotPhase phase() {
        return isRebuilt() ? valve.snapshot() : SnapshotPhase.NONE;
    }

    private boolean step() {
        boolean wasBehind = engine.isBehind();
        refusing(engine::step);
        return wasBehind;
    }

    private void emitResults() {
        engine.fitInto(cache.bytes());
        flushSteps();
        engine.emit();
        sendWatermark();
    }

    /** The watermarks and the end of a rebuild must follow every result that is due. */
    private void sendWatermark() {
        if (!engine.isBehind() && phase() != sentPhase) {
            // A rebuild's sink would delete the results that are still delayed.
            store.endDelays();
            engine.save();
        }
        if (shown != null) {
            shown.flush(!engine.isBehind());
        }
        if (!engine.isBehind()) {
            sendNewWatermark();
        } else if (sentWatermarkMs == null) {
            sentWatermarkMs = Clocks.UNSET;
            emit(WatermarkEvent.ofWatermark(subtask(), parallelism(), Clocks.UNSET, sentPhase));
        }
    }

    private void sendNewWatermark() {
        long watermarkMs = engine.resultWatermarkMs();
        EarlyFireTimes times =
                sentEarly.max(EarlyFireTimes.ofResult(engine.earlyResultWatermarkMs(), restMs));
        if (sentWatermarkMs == null || watermarkMs > sentWatermarkMs || phase() != sentPhase) {
            sentWatermarkMs = watermarkMs;
        } else if (times.equals(sentEarly)) {
            return;
        }
        sentPhase = phase();
        sentEarly = times;
        emit(
                WatermarkEvent.ofWatermark(subtask(), parallelism(), sentWatermarkMs, sentPhase)
                        .with(times));
    }

    @Override
    protected void flush() {
        refusing(
                () -> {
                    flushSteps();
                    engine.save();
                    sendWatermark();
                });
    }

    @Override
    public void finish() throws Exception {
        emitAll();
        if (stream.closesAtEnd()) {
            refusing(engine::closeAll);
            restMs = Math.max(restMs, stream.lateDataSpec().clock().wallMs());
        }
        store.endDelays();
        emitAll();
        countUnclosed(
                stream.lateDataSpec().stream(),
                () -> {
                    refusing(engine::closeAll);
                    emitAll();
                });
    }

    private void emitAll() throws Exception {
        refusing(
                () -> {
                    flushSteps();
                    engine.save();
                    pacer.runToEnd();
                });
        flush();
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        store.flush();
        watermarks.store(engine::writeTimes);
        earlyState.store(early::write);
        sizes.store(engine.size()::write);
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
                            if (shown != null) {
                                noteActivity();
                                shown.change(partition, before, old, after, now);
                            } else {
                                send(old, now);
                            }
                        })
                .run();
    }

    private void send(@Nullable BinaryRowData old, @Nullable BinaryRowData now) {
        if (!Objects.equals(old, now)) {
            noteActivity();
            emit(Change.of(old, now, Origin.computed()));
        }
    }

    @Override
    public void finalBefore(Bytes partition, long startMs) {
        if (shown != null) {
            shown.finalBefore(partition, startMs);
        }
    }

    @Override
    public void leftUnfilled(ResultRow.Window next) {
        if (!warnedOfGap) {
            warnedOfGap = true;
            JobWarnings.raise(
                    getRuntimeContext().getJobInfo().getJobId(),
                    "stream '"
                            + stream.lateDataSpec().stream()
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
        IOUtils.closeAll(shown);
        super.close();
    }

    @VisibleForTesting
    FlinkShardStore store() {
        return store;
    }

    @Override
    public StateSignature signature() {
        return stream.signature();
    }
}
