package io.tidemark.common.clock;

/**
 * Tells one device with a wrong clock from a wrong time zone: it notices if most of a stream's
 * recent rows are stamped too far ahead.
 */
final class FutureWatch {
    /** Older rows fade, so that a month of good ones does not hide a new fault. */
    private static final long RECENT_ROWS = 10_000;

    /** So that the very first row is not judged alone. */
    private static final long FIRST_VERDICT_MS = 2_000;

    private long seenRows;
    private long seenFuture;
    private double recentRows;
    private double recentFuture;
    private long verdictFromMs = Long.MAX_VALUE;
    private boolean spoke;

    /** Takes the table's totals. They fall when a subtask restarts. */
    void note(long rows, long futureRows, long nowMs) {
        if (rows > seenRows && futureRows >= seenFuture) {
            double kept = recentRows > RECENT_ROWS ? RECENT_ROWS / recentRows : 1;
            recentRows = recentRows * kept + (rows - seenRows);
            recentFuture = recentFuture * kept + (futureRows - seenFuture);
            verdictFromMs = Math.min(verdictFromMs, nowMs + FIRST_VERDICT_MS);
        }
        seenRows = rows;
        seenFuture = futureRows;
    }

    boolean isMostlyFuture(long nowMs, boolean inputEnded) {
        return (nowMs >= verdictFromMs || inputEnded) && 2 * recentFuture > recentRows;
    }

    /** True once at most. */
    boolean shouldWarn(long nowMs, boolean inputEnded) {
        if (spoke) {
            return false;
        }
        spoke = isMostlyFuture(nowMs, inputEnded);
        return spoke;
    }
}
