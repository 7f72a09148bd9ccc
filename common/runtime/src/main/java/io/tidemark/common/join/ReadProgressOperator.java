package io.tidemark.common.join;

import io.tidemark.common.change.Clocks;
import io.tidemark.common.change.EarlyFireTimes;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.SnapshotPhase;
import io.tidemark.common.change.WatermarkEvent;
import io.tidemark.common.runtime.BaseOperator;
import org.jspecify.annotations.Nullable;

/**
 * Tells a join how far an input without the event time has been read. In place of the table's
 * clocks, its watermarks carry one time of the wall clock: all that was written before it has come.
 * That time is unset until the table's first rows are through.
 */
public final class ReadProgressOperator extends BaseOperator<Event, Event> {
    private static final long serialVersionUID = 1L;

    /** The time of an input that cannot tell what is unread. */
    static final long ALL_READ = Long.MAX_VALUE;

    private static final int NO_SLOT = -1;

    private final int slot;
    private final boolean awaitsSnapshot;

    private transient @Nullable WatermarkEvent last;

    private ReadProgressOperator(int slot, boolean awaitsSnapshot) {
        this.slot = slot;
        this.awaitsSnapshot = awaitsSnapshot;
    }

    /** For a topic, which has a clock in this slot that only the wall clock moves. */
    public static ReadProgressOperator byClock(int slot) {
        return new ReadProgressOperator(slot, false);
    }

    /** For an input that has been read when its snapshot or the input itself ends. */
    public static ReadProgressOperator bySnapshot() {
        return new ReadProgressOperator(NO_SLOT, true);
    }

    /** For an input that begins with no snapshot. */
    public static ReadProgressOperator atOnce() {
        return new ReadProgressOperator(NO_SLOT, false);
    }

    @Override
    protected void process(Event event) {
        if (!(event instanceof WatermarkEvent watermark)) {
            emit(event);
        } else if (slot != NO_SLOT) {
            send(watermark, watermark.clocks().get(slot));
        } else {
            boolean read =
                    watermark.snapshot() == SnapshotPhase.ENDED
                            || (watermark.snapshot() == SnapshotPhase.NONE && !awaitsSnapshot);
            send(watermark, read ? ALL_READ : Clocks.UNSET);
        }
    }

    private void send(WatermarkEvent of, long readMs) {
        WatermarkEvent own =
                new WatermarkEvent(
                        of.sender(),
                        of.shares(),
                        of.totalShares(),
                        of.wholeTable(),
                        of.snapshot(),
                        Clocks.NONE.advance(0, readMs),
                        false,
                        EarlyFireTimes.NONE);
        if (!own.equals(last)) {
            last = own;
            emit(own);
        }
    }

    @Override
    public void finish() {
        if (last != null) {
            send(last, ALL_READ);
        }
    }
}
