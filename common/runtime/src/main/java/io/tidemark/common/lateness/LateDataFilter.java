package io.tidemark.common.lateness;

import io.tidemark.common.change.Clocks;
import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;

/** Tells whether a row is late or expired, by {@link AllowedLateness}. Not thread-safe. */
public final class LateDataFilter {
    private final AllowedLateness lateness;
    private long clockMs = Clocks.UNSET;
    private long watermarkMs = Clocks.UNSET;
    private long horizonMs = Clocks.UNSET;

    public LateDataFilter(AllowedLateness lateness) {
        this.lateness = lateness;
    }

    public void advance(long newClockMs) {
        if (newClockMs > clockMs) {
            clockMs = newClockMs;
            watermarkMs = Math.max(watermarkMs, lateness.watermarkOf(newClockMs));
            horizonMs = Math.max(horizonMs, lateness.horizonOf(lateness.watermarkOf(newClockMs)));
        }
    }

    public long clockMs() {
        return clockMs;
    }

    public long watermarkMs() {
        return watermarkMs;
    }

    public long horizonMs() {
        return horizonMs;
    }

    /** Whether {@code IGNORE DELETE AFTER} drops the delete of a row of this time. */
    public boolean ignoresDeleteOf(long timeMs) {
        Long afterMs = lateness.options().ignoreDeleteAfterMs();
        return afterMs != null && timeMs + afterMs < watermarkMs;
    }

    /** Whether no window can take a change of the row any more. */
    public boolean isExpired(long timeMs) {
        return timeMs < horizonMs && lateness.windowEnds().lastEndMs(timeMs) <= horizonMs;
    }

    /** Whether a change of the row comes after one of its windows has closed. */
    public boolean isCorrection(long timeMs) {
        return timeMs < watermarkMs && lateness.windowEnds().firstEndMs(timeMs) <= watermarkMs;
    }

    public void expireBefore(long timeMs) {
        horizonMs = Math.max(horizonMs, timeMs);
    }

    public void write(ByteWriter out) {
        out.writeLong(watermarkMs).writeLong(horizonMs);
    }

    /** Merges what one subtask stored. Neither time goes back, even if the options were edited. */
    public void restore(ByteReader in) {
        watermarkMs = Math.max(watermarkMs, in.readLong());
        horizonMs = Math.max(horizonMs, in.readLong());
    }
}
