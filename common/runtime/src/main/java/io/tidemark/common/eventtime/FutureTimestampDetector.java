package io.tidemark.common.eventtime;

/**
 * Tells one device with a wrong clock from a wrong time zone: it notices if most of a stream's
 * recent rows are stamped too far ahead.
 */
final class FutureTimestampDetector {
    /** Older rows lose weight, so that a month of good ones does not hide a new fault. */
    private static final long RECENT_ROWS = 10_000;

    /** So that the very first row is not judged alone. */
    private static final long FIRST_CHECK_MS = 2_000;

    private long seenRows;
    private long seenFuture;
    private double recentRows;
    private double recentFuture;
    private long checkFromMs = Long.MAX_VALUE;
    private boolean warned;

    /** Takes the table's totals. They fall when a subtask restarts. */
    void note(long rows, long futureRows, long nowMs) {
        if (rows > seenRows && futureRows >= seenFuture) {
            double kept = recentRows > RECENT_ROWS ? RECENT_ROWS / recentRows : 1;
            recentRows = recentRows * kept + (rows - seenRows);
            recentFuture = recentFuture * kept + (futureRows - seenFuture);
            checkFromMs = Math.min(checkFromMs, nowMs + FIRST_CHECK_MS);
        }
        seenRows = rows;
        seenFuture = futureRows;
    }

    boolean isMostlyFuture(long nowMs, boolean inputEnded) {
        return (nowMs >= checkFromMs || inputEnded) && 2 * recentFuture > recentRows;
    }

    /** True once at most. */
    boolean shouldWarn(long nowMs, boolean inputEnded) {
        if (warned) {
            return false;
        }
        warned = isMostlyFuture(nowMs, inputEnded);
        return warned;
    }
}
