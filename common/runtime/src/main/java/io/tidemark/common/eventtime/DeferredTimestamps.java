package io.tidemark.common.eventtime;

import io.tidemark.common.change.Clocks;
import java.util.Arrays;

/**
 * The future timestamps of one split, which move its clocks once the wall clock reaches them. So a
 * writer whose clock is two seconds fast closes windows two seconds later, and makes no other row
 * late. Only the earliest and the latest are kept for each stream.
 */
final class DeferredTimestamps {
    private final long[] earliestMs;
    private final long[] latestMs;

    DeferredTimestamps(int slots) {
        earliestMs = new long[slots];
        latestMs = new long[slots];
        Arrays.fill(latestMs, Clocks.UNSET);
    }

    /** Returns whether the timestamp is the latest so far. */
    boolean add(int slot, long timeMs) {
        earliestMs[slot] =
                latestMs[slot] == Clocks.UNSET ? timeMs : Math.min(earliestMs[slot], timeMs);
        boolean latest = timeMs > latestMs[slot];
        latestMs[slot] = Math.max(latestMs[slot], timeMs);
        return latest;
    }

    void dropAfter(int slot, long timeMs) {
        if (latestMs[slot] > timeMs) {
            latestMs[slot] = earliestMs[slot] > timeMs ? Clocks.UNSET : earliestMs[slot];
        }
    }

    /** Removes the timestamps up to a time, and returns the highest, or {@link Clocks#UNSET}. */
    long takeUpTo(int slot, long timeMs) {
        long latest = latestMs[slot];
        if (latest <= timeMs) {
            latestMs[slot] = Clocks.UNSET;
            return latest;
        }
        long earliest = earliestMs[slot];
        if (earliest > timeMs) {
            return Clocks.UNSET;
        }
        earliestMs[slot] = latest;
        return earliest;
    }
}
