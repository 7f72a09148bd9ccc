package io.tidemark.common.stream;

import io.tidemark.common.bytes.ByteReader;
import io.tidemark.common.bytes.ByteWriter;
import io.tidemark.common.change.Clocks;

/** Judges rows by a stream's options and by how far its clock has come. Not thread-safe. */
public final class Gate {
    private final Lateness lateness;
    private long clockMs = Clocks.UNSET;
    private long markMs = Clocks.UNSET;
    private long horizonMs = Clocks.UNSET;

    public Gate(Lateness lateness) {
        this.lateness = lateness;
    }

    public void advance(long newClockMs) {
        if (newClockMs > clockMs) {
            clockMs = newClockMs;
            markMs = Math.max(markMs, lateness.markOf(newClockMs));
            horizonMs = Math.max(horizonMs, lateness.horizonOf(lateness.markOf(newClockMs)));
        }
    }

    public long clockMs() {
        return clockMs;
    }

    public long markMs() {
        return markMs;
    }

    public long horizonMs() {
        return horizonMs;
    }

    /** Whether the delete of a row is to change no result. */
    public boolean ignoresDeleteOf(long timeMs) {
        Long afterMs = lateness.options().ignoreDeleteAfterMs();
        return afterMs != null && timeMs + afterMs < markMs;
    }

    /** Whether no window can take a change of the row any more. */
    public boolean isExpired(long timeMs) {
        return timeMs < horizonMs && lateness.closing().lastMs(timeMs) <= horizonMs;
    }

    /** Whether a change of the row comes after one of its windows has closed. */
    public boolean isCorrection(long timeMs) {
        return timeMs < markMs && lateness.closing().firstMs(timeMs) <= markMs;
    }

    public void expireBefore(long timeMs) {
        horizonMs = Math.max(horizonMs, timeMs);
    }

    public void write(ByteWriter out) {
        out.writeLong(markMs).writeLong(horizonMs);
    }

    /** Catches up with what a gate wrote. Neither time goes back, whatever an edit now says. */
    public void restore(ByteReader in) {
        markMs = Math.max(markMs, in.readLong());
        horizonMs = Math.max(horizonMs, in.readLong());
    }
}
