package io.tidemark.common.eventtime;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.change.Change;
import io.tidemark.common.change.Clocks;
import io.tidemark.common.change.EarlyFireTimes;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.SnapshotPhase;
import io.tidemark.common.change.WatermarkEvent;
import io.tidemark.common.codec.Bytes;
import io.tidemark.common.runtime.BaseOperator;
import io.tidemark.common.runtime.Initializer;
import io.tidemark.common.runtime.KeyedRecord;
import org.jspecify.annotations.Nullable;

/**
 * Stands behind a shuffle of changes, and tells each subtask's readers the whole table's clocks.
 */
public class WatermarkMergeOperator extends BaseOperator<KeyedRecord<Change>, Event> {
    private static final long serialVersionUID = 1L;

    private transient WatermarkValve valve;
    private transient @Nullable WatermarkEvent sent;
    private transient boolean begun;

    @Initializer
    @Override
    public void open() throws Exception {
        valve = new WatermarkValve();
        every(EventTimeOperator.PROGRESS_PERIOD, this::flush);
    }

    /** Called once, ahead of all that it sends and of the first checkpoint. */
    protected void sendFirst() throws Exception {}

    private void begin() throws Exception {
        if (!begun) {
            begun = true;
            sendFirst();
        }
    }

    /**
     * Called before each progress, with its input's phase. While this is true, readers are told
     * that a snapshot runs, and no clock.
     */
    protected boolean holdsBack(SnapshotPhase input) throws Exception {
        return false;
    }

    /** Passes a change on. */
    protected void pass(Bytes key, Change change) throws Exception {
        emit(change);
    }

    /** Called each time the readers have been told the clocks, also if those have not moved. */
    protected void announced(Clocks clocks) throws Exception {}

    @Override
    protected final void process(KeyedRecord<Change> keyed) throws Exception {
        begin();
        WatermarkEvent watermark = keyed.progress();
        if (watermark == null) {
            pass(keyed.key(), requireNonNull(keyed.value()));
            return;
        }
        SnapshotPhase before = valve.snapshot();
        boolean wasWatermark = valve.isWatermark();
        if (valve.accept(watermark)
                && (valve.snapshot() != before || valve.isWatermark() != wasWatermark)) {
            // At once, so that news of a snapshot or of watermarks stays ahead of the rows.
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
        if (!watermark.equals(sent)) {
            sent = watermark;
            emit(watermark);
        }
        announced(clocks);
    }
}
