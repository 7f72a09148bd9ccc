package io.tidemark.common.eventtime;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.change.Change;
import io.tidemark.common.change.Clocks;
import io.tidemark.common.change.EarlyFireTimes;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.IndexEvent;
import io.tidemark.common.change.SnapshotPhase;
import io.tidemark.common.change.TruncateEvent;
import io.tidemark.common.change.WatermarkEvent;
import io.tidemark.common.codec.Bytes;
import io.tidemark.common.runtime.BaseOperator;
import io.tidemark.common.runtime.Initializer;
import io.tidemark.common.runtime.KeyedRecord;
import org.jspecify.annotations.Nullable;

/**
 * Follows a shuffle of changes, and merges the watermarks of all upstream subtasks into one for the
 * whole table. Changes pass through, unless a subclass overrides {@link #pass}.
 */
public class WatermarkMergeOperator extends BaseOperator<KeyedRecord<Change>, Event> {
    private transient WatermarkValve valve;
    private transient @Nullable WatermarkEvent sent;
    private transient boolean begun;

    @Initializer
    @Override
    public void open() throws Exception {
        valve = new WatermarkValve();
        every(EventTimeOperator.PROGRESS_PERIOD, this::flush);
    }

    /** Called once, before the first output and the first checkpoint. */
    protected void sendFirst() throws Exception {}

    private void begin() throws Exception {
        if (!begun) {
            begun = true;
            sendFirst();
        }
    }

    /** Called before each watermark. While true, that reports a running snapshot and no clock. */
    protected boolean holdsBack(SnapshotPhase input) throws Exception {
        return false;
    }

    /** Called once for each key group, with a key of that group. */
    protected void truncate(Bytes key, TruncateEvent truncate) throws Exception {
        throw new IllegalStateException("Only an operator that knows every key gets a truncate.");
    }

    /** A seed comes under its own key, and any other event once for each key group. */
    protected void index(Bytes key, IndexEvent event) throws Exception {
        throw new IllegalStateException("Only a key index gets this event.");
    }

    /** Passes a change on. */
    protected void pass(Bytes key, Change change) throws Exception {
        emit(change);
    }

    @Override
    protected final void process(KeyedRecord<Change> keyed) throws Exception {
        begin();
        WatermarkEvent watermark = keyed.progress();
        if (keyed.notice() instanceof TruncateEvent truncate) {
            truncate(keyed.key(), truncate);
            return;
        } else if (keyed.notice() instanceof IndexEvent event) {
            index(keyed.key(), event);
            return;
        } else if (watermark == null) {
            pass(keyed.key(), requireNonNull(keyed.value()));
            return;
        }
        SnapshotPhase before = valve.snapshot();
        boolean wasWatermark = valve.isWatermark();
        if (valve.accept(watermark)
                && (valve.snapshot() != before || valve.isWatermark() != wasWatermark)) {
            // At once, so that the new snapshot phase or kind of watermark precedes the next rows.
            flush();
        }
    }

    @Override
    protected final void flush() throws Exception {
        begin();
        boolean held = holdsBack(valve.snapshot());
        Clocks clocks = held ? Clocks.NONE : valve.clocks();
        WatermarkEvent watermark =
                new WatermarkEvent(
                        subtask(),
                        1,
                        parallelism(),
                        true,
                        held ? SnapshotPhase.RUNNING : valve.snapshot(),
                        clocks,
                        valve.isWatermark(),
                        held ? EarlyFireTimes.NONE : valve.early());
        announce(watermark);
    }

    /** Called at each flush. Sends the merged watermark, if it has changed. */
    protected void announce(WatermarkEvent watermark) throws Exception {
        if (!watermark.equals(sent)) {
            sent = watermark;
            emit(watermark);
        }
    }
}
