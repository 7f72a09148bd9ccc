package io.tidemark.common.eventtime;

import io.tidemark.common.change.Clocks;
import java.util.ArrayDeque;
import java.util.Queue;

/**
 * Watermark alignment: pauses a split that is too far ahead of the slowest one.
 *
 * <p>The lead is counted in rows and not in time, because rows are what fills open windows. So a
 * year of sparse history is read without a pause, and a dense hour is not.
 */
final class SplitDrift {
    /** Enough to keep a reader busy while the other subtasks' progress is on its way. */
    static final long MAX_LEAD_ROWS = 200_000;

    private static final long SAMPLE_ROWS = 1_000;

    /** A replay is a clock that runs at more than this many times the wall clock's speed. */
    private static final long REPLAY_SPEED = 2;

    private static final long MAX_GAIN_MS = REPLAY_SPEED * TableClock.LULL.toMillis();

    private record Sample(long rows, long clockMs) {}

    private final Queue<Sample> ahead = new ArrayDeque<>();
    private long passedRows;
    private long sampledRows;
    private long rows;
    private long clockMs = Clocks.UNSET;
    private long notedMs;
    private long gainMs;

    /** Notes how many rows the split has delivered so far, and where they have left its clock. */
    void note(long newRows, long newClockMs, long nowMs) {
        gainMs = Math.max(0, gainMs - REPLAY_SPEED * Math.max(0, nowMs - notedMs));
        if (newRows > rows && clockMs != Clocks.UNSET) {
            // In floating point, since a watermark from a topic may be any long.
            long stepMs =
                    (long) Math.min((double) MAX_GAIN_MS, (double) newClockMs - (double) clockMs);
            gainMs = Math.min(MAX_GAIN_MS, gainMs + stepMs);
        }
        rows = newRows;
        clockMs = newClockMs;
        notedMs = nowMs;
        if (rows - sampledRows >= SAMPLE_ROWS) {
            sampledRows = rows;
            ahead.add(new Sample(rows, clockMs));
        }
    }

    long clockMs() {
        return clockMs;
    }

    /**
     * Whether its writer is replaying history. A split that only lags, or whose clock is stuck,
     * would never catch up with those that wait for it.
     */
    boolean isReplaying() {
        return gainMs > 0;
    }

    /** Never true of the slowest split itself, so that there is always one that reads on. */
    boolean isTooFarAheadOf(long slowestMs) {
        while (!ahead.isEmpty() && ahead.element().clockMs() <= slowestMs) {
            passedRows = ahead.remove().rows();
        }
        return rows - passedRows > MAX_LEAD_ROWS;
    }
}
