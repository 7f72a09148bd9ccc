package io.tidemark.common.lateness;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.change.Change;
import io.tidemark.common.change.Clocks;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.Reject;
import io.tidemark.common.change.WatermarkEvent;
import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.StoredFormat;
import io.tidemark.common.flink.RowProgram;
import io.tidemark.common.format.message.MessageWriter;
import io.tidemark.common.metrics.StreamCounter;
import io.tidemark.common.metrics.StreamMetrics;
import io.tidemark.common.metrics.StreamStatistics;
import io.tidemark.common.runtime.BaseOperator;
import io.tidemark.common.runtime.Initializer;
import io.tidemark.common.state.RepairRequest;
import io.tidemark.common.state.UnionState;
import java.util.List;
import java.util.Objects;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.jspecify.annotations.Nullable;

/**
 * The first operator of a stream. It filters and projects each change, and then skips it, rejects
 * it as malformed or expired, or passes it on.
 *
 * <p>Expiry is decided before the shuffle, where the whole record is still at hand for the rejects.
 * That is safe: state is freed by the lowest watermark of this operator's subtasks, so a row that
 * passes always finds its windows.
 *
 * @param <R> a row as the stream holds it; an update between two equal ones is skipped
 */
public abstract class LateDataFilterOperator<R, O> extends BaseOperator<Event, O> {
    /** Version 2 added the watermark that the subtask went by. */
    private static final StoredFormat FORMAT = new StoredFormat("admission", 2);

    private record Timed<R>(long timeMs, R row) {}

    private final LateDataFilterSpec spec;
    private final int timePrecision;

    private transient RowProgram.Running projection;
    private transient UnionState state;
    private transient LateDataFilter lateDataFilter;

    /** For the metrics. It is {@link #lateDataFilter}, unless watermarks cover only some splits. */
    private transient LateDataFilter measured;

    private transient boolean missedRows;
    private transient StreamMetrics meter;

    /** Why the change in hand is malformed, if it is. */
    private transient @Nullable String fault;

    protected LateDataFilterOperator(LateDataFilterSpec spec) {
        this.spec = spec;
        this.timePrecision =
                LogicalTypeChecks.getPrecision(spec.projection().resultType().getTypeAt(0));
    }

    /** Copies what the stream needs of a row. {@code projected} is valid only during the call. */
    protected abstract R hold(TimestampData time, RowData projected, RowData source);

    /** Emits the old and the new row of a change. At least one of them is not null. */
    protected abstract void pass(@Nullable R removed, @Nullable R added, Change change);

    protected abstract void pass(WatermarkEvent watermark);

    protected final LateDataFilter lateDataFilter() {
        return lateDataFilter;
    }

    /** Whether the stream may have missed rows of the table, whose deletes it must then ignore. */
    protected final boolean missedRows() {
        return missedRows;
    }

    @Initializer
    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        state = new UnionState(context, FORMAT);
        lateDataFilter = new LateDataFilter(spec.lateness());
        measured = lateDataFilter;
        RepairRequest repair = spec.repair();
        boolean repaired = repair.claim(context);
        boolean rebuilt = repaired && repair.readsAgain();
        boolean startsEmpty = repaired && !rebuilt;
        List<ByteReader> restored = rebuilt ? List.of() : state.restored();
        boolean addedByAnEdit = context.isRestored() && restored.isEmpty() && !rebuilt;
        missedRows = addedByAnEdit || startsEmpty || !spec.lateness().options().fillHistory();
        for (ByteReader stored : restored) {
            lateDataFilter.restore(stored);
            missedRows |= stored.readLong() == 1;
            if (startsEmpty) {
                // Closed windows become final, so that no late row replaces a full result.
                lateDataFilter.expireBefore(stored.readLong());
            }
        }
        meter = new StreamMetrics(this, context, spec.stream());
        meter.reportTimes(this::clockMs, () -> (double) spec.clock().wallMs() - clockMs());
    }

    private double clockMs() {
        long clockMs = measured.clockMs();
        return clockMs == Clocks.UNSET ? Double.NaN : (double) clockMs;
    }

    @Initializer
    @Override
    public void open() throws Exception {
        projection = spec.projection().start(this);
    }

    @Override
    protected final void process(Event event) throws Exception {
        if (event instanceof Change change) {
            lateDataFilter.advance(change.clocks().get(spec.clockSlot()));
            meter.figures().countIn(admit(change));
        } else if (event instanceof WatermarkEvent watermark) {
            if (watermark.wholeTable()) {
                measured = lateDataFilter;
            } else if (measured == lateDataFilter && parallelism() > 1) {
                measured = new LateDataFilter(spec.lateness());
            }
            if (watermark.wholeTable() || parallelism() > 1) {
                measured.advance(watermark.clocks().get(spec.clockSlot()));
            }
            pass(watermark);
        }
    }

    /** Returns the counter for the change. A malformed update still retracts its old row. */
    private StreamCounter admit(Change change) throws Exception {
        if (change.snapshot()
                && change.before() == null
                && !spec.lateness().options().fillHistory()
                && !spec.repair().readsAgain()) {
            return StreamCounter.SKIPPED;
        }
        Timed<R> before = timed(projection.applyOrSkip(change.before()), change.before());
        fault = null;
        RowData projected = projection.applyOrReport(change.after(), failure -> fault = failure);
        Timed<R> after = timed(projected, change.after());
        String malformed = projected != null && after == null ? "its event time is NULL" : fault;
        boolean purges =
                change.after() == null
                        && before != null
                        && lateDataFilter.ignoresDeleteOf(before.timeMs());
        R removed = unlessExpired(before);
        R added = unlessExpired(after);
        if (malformed != null) {
            reject(Reject.Reason.MALFORMED, malformed, change);
            if (removed != null) {
                pass(removed, null, change);
            }
            return StreamCounter.MALFORMED;
        }
        if (purges || Objects.equals(before, after)) {
            return StreamCounter.SKIPPED;
        }
        measure(unlessNullTime(before), unlessNullTime(after), change.snapshot());
        if (removed == null && added == null) {
            long timeMs = requireNonNull(after != null ? after : before).timeMs();
            TimestampData time = TimestampData.fromEpochMillis(timeMs);
            TimestampData horizon = TimestampData.fromEpochMillis(lateDataFilter.horizonMs());
            String detail =
                    "its time, "
                            + time
                            + ", is behind "
                            + horizon
                            + ", up to which results are final";
            reject(Reject.Reason.EXPIRED, detail, change);
            return StreamCounter.EXPIRED;
        }
        pass(removed, added, change);
        return StreamCounter.APPLIED;
    }

    private void measure(@Nullable Timed<R> before, @Nullable Timed<R> after, boolean snapshot) {
        StreamStatistics figures = meter.figures();
        if (after != null && !snapshot) {
            figures.addLateness(Math.max(measured.clockMs(), after.timeMs()) - after.timeMs());
        }
        if (isLate(before) || isLate(after)) {
            figures.add(StreamCounter.LATE, 1);
            figures.add(StreamCounter.CORRECTED, corrects(before) || corrects(after) ? 1 : 0);
        }
    }

    private @Nullable Timed<R> unlessNullTime(@Nullable Timed<R> row) {
        return row == null || row.timeMs() == LateDataFilterSpec.NULL_TIME_MS ? null : row;
    }

    private boolean isLate(@Nullable Timed<R> row) {
        return row != null && row.timeMs() < measured.watermarkMs();
    }

    private boolean corrects(@Nullable Timed<R> row) {
        return row != null
                && measured.isCorrection(row.timeMs())
                && !lateDataFilter.isExpired(row.timeMs());
    }

    private @Nullable Timed<R> timed(@Nullable RowData projected, @Nullable RowData source) {
        if (projected == null || source == null) {
            return null;
        }
        RowData holder = spec.sourceTime() < 0 ? projected : source;
        int column = Math.max(spec.sourceTime(), 0);
        if (holder.isNullAt(column) && !spec.groupsNulls()) {
            return null;
        }
        TimestampData time =
                holder.isNullAt(column)
                        ? TimestampData.fromEpochMillis(LateDataFilterSpec.NULL_TIME_MS)
                        : holder.getTimestamp(column, timePrecision);
        return new Timed<>(time.getMillisecond(), hold(time, projected, source));
    }

    private @Nullable R unlessExpired(@Nullable Timed<R> timed) {
        return timed == null || lateDataFilter.isExpired(timed.timeMs()) ? null : timed.row();
    }

    private void reject(Reject.Reason reason, String detail, Change change) {
        String record = new MessageWriter(spec.source()).toText(change);
        String position = change.origin().position();
        reject(new Reject(reason, spec.source().name(), spec.stream(), position, detail, record));
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        meter.save();
        long watermarkMs = Math.max(lateDataFilter.watermarkMs(), measured.watermarkMs());
        state.store(
                out -> {
                    lateDataFilter.write(out);
                    out.writeLong(missedRows ? 1 : 0).writeLong(watermarkMs);
                });
    }

    @Override
    public void close() throws Exception {
        RowProgram.Running.close(projection);
        super.close();
    }
}
