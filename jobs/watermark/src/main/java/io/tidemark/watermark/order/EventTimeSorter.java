package io.tidemark.watermark.order;

import io.tidemark.common.change.Change;
import io.tidemark.common.change.Clocks;
import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;
import java.util.function.Consumer;

/**
 * Holds rows back until the watermark has passed them, and releases them by event time and key.
 *
 * <p>All rows before the <em>frontier</em> have been sent, and all others are held. So a row's time
 * alone tells what a change of it needs, and a released row is not kept. With the frontier at 10:
 *
 * <pre>
 * update 3 to 4     is sent as it is
 * update 3 to 12    is sent as a delete, and later the row is released as an insert
 * update 12 to 3    is sent as an insert
 * update 12 to 14   is sent as nothing, and later the row is released as an insert
 * </pre>
 *
 * <p>The frontier is the watermark, or further if rows ahead of that are emitted early. It never
 * goes back. If very many rows become due at once, as after a snapshot, it catches up {@linkplain
 * #step step by step}. Not thread-safe.
 */
public final class EventTimeSorter {
    /** The delay of a trigger that never emits a row ahead of the watermark. */
    public static final long UNTIL_CLOSED = Long.MAX_VALUE;

    /** So many rows are released at once, which takes well under a second. */
    private static final long BURST_ROWS = 100_000;

    /** By that processing time, the rows before this event time must have been emitted. */
    private record Promise(long wallMs, long endMs) {}

    private final PendingRows held;
    private final long delayMs;
    private final long burstRows;
    private final Consumer<Change> out;
    private final Deque<Promise> promises = new ArrayDeque<>();
    private long watermarkMs = Clocks.UNSET;
    private long frontierMs = Clocks.UNSET;

    /** Where the frontier is to go. */
    private long dueMs = Clocks.UNSET;

    /** The held rows before this are due too, but the frontier goes no further than they do. */
    private long restMs = Clocks.UNSET;

    private boolean behind;

    /** All rows so far are before this. */
    private long endMs = Clocks.UNSET;

    /** A held row is emitted at most {@code delayMs} after the first {@link #tick} that sees it. */
    public EventTimeSorter(PendingRows held, long delayMs, Consumer<Change> out) {
        this(held, delayMs, BURST_ROWS, out);
    }

    EventTimeSorter(PendingRows held, long delayMs, long burstRows, Consumer<Change> out) {
        this.burstRows = burstRows;
        this.held = held;
        this.delayMs = delayMs;
        this.out = out;
    }

    public void apply(SortableChange change) {
        SortableRow removed = change.removed();
        SortableRow added = change.added();
        if (added != null) {
            endMs = Math.max(endMs, added.timeMs() + 1);
            // If rows may leave early, the update of an emitted row stays one message.
            if (delayMs == 0 || (emitsOpenRows() && removed != null && !isHeld(removed))) {
                releaseBefore(added.timeMs() + 1);
            }
        }
        if (removed != null && isHeld(removed)) {
            held.remove(removed);
            removed = null;
        }
        if (added != null && isHeld(added)) {
            held.add(added, change.snapshot(), change.origin());
            added = null;
        }
        Change emitted = change.toChange(removed, added);
        if (!Objects.equals(emitted.before(), emitted.after())) {
            out.accept(emitted);
        }
    }

    private boolean isHeld(SortableRow row) {
        return row.timeMs() >= frontierMs;
    }

    private boolean emitsOpenRows() {
        return delayMs != UNTIL_CLOSED;
    }

    /** Every row before it has been sent. */
    public long watermarkMs() {
        return Math.min(watermarkMs, frontierMs);
    }

    /** The same for a time up to which rows were to be {@linkplain #emitEarly emitted early}. */
    public long sentBefore(long timeMs) {
        return Math.min(timeMs, frontierMs);
    }

    /** Whether rows are due that it still holds. */
    public boolean isBehind() {
        return behind;
    }

    /** Releases the next rows that are due. False if there were none. */
    public boolean step() {
        if (!behind) {
            return false;
        }
        release(1);
        return true;
    }

    public void advance(long newWatermarkMs) {
        watermarkMs = Math.max(watermarkMs, newWatermarkMs);
        releaseBefore(watermarkMs);
    }

    /** Emits the rows before a time without moving the watermark. */
    public void emitEarly(long earlyWatermarkMs) {
        releaseBefore(earlyWatermarkMs);
    }

    /**
     * Emits the rows whose time has passed. The frontier goes no further than they do, so the next
     * rows of a replay are sorted again.
     */
    public void rest(long newRestMs) {
        restMs = Math.max(restMs, newRestMs);
        if (!behind) {
            release(burstRows);
        }
    }

    /** Emits the held rows whose delay is over, and with them all earlier ones. */
    public void tick(long wallMs) {
        if (emitsOpenRows() && (promises.isEmpty() || promises.getLast().endMs() < endMs)) {
            promises.add(new Promise(wallMs + delayMs, endMs));
        }
        while (!promises.isEmpty() && promises.getFirst().wallMs() <= wallMs) {
            releaseBefore(promises.remove().endMs());
        }
    }

    /** Input has ended. The watermark stays, since the table itself may go on. */
    public void finish(boolean closesAll) {
        if (closesAll || emitsOpenRows()) {
            releaseBefore(endMs);
        }
    }

    private void releaseBefore(long timeMs) {
        dueMs = Math.max(dueMs, timeMs);
        if (!behind && dueMs > frontierMs) {
            release(burstRows);
        }
    }

    private void release(long enough) {
        long beforeMs = Math.max(dueMs, restMs);
        long lastMs = held.releaseBefore(beforeMs, enough, out);
        if (lastMs != Clocks.UNSET) {
            frontierMs = Math.max(frontierMs, lastMs + 1);
        }
        behind = held.hasAnyBefore(beforeMs);
        if (!behind) {
            frontierMs = Math.max(frontierMs, dueMs);
            restMs = Clocks.UNSET;
        }
    }

    public void save(ByteWriter state) {
        held.save(state.writeLong(watermarkMs).writeLong(frontierMs).writeLong(endMs));
        state.writeLong(dueMs).writeLong(restMs);
    }

    /** Sends nothing. Rows that were waiting out a delay are due at the next tick. */
    public void restore(ByteReader state) {
        watermarkMs = state.readLong();
        frontierMs = state.readLong();
        endMs = state.readLong();
        held.restore(state);
        // The first version ends here, and was never behind.
        dueMs = state.hasMore() ? state.readLong() : frontierMs;
        restMs = state.hasMore() ? state.readLong() : Clocks.UNSET;
        behind = dueMs > frontierMs || restMs != Clocks.UNSET;
        if (emitsOpenRows()) {
            promises.add(new Promise(Long.MIN_VALUE, endMs));
        }
    }
}
