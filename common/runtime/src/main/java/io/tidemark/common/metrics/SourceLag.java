package io.tidemark.common.metrics;

import io.tidemark.common.change.Origin;
import org.apache.flink.metrics.Gauge;
import org.jspecify.annotations.Nullable;

/**
 * How old the changes are that a source delivers, counted from their commit or else their capture.
 */
public final class SourceLag implements Gauge<Long> {
    public static final String METRIC = "sourceLagMs";

    /**
     * A source that is silent this long has caught up. An upstream job usually commits more often.
     */
    private static final long CAUGHT_UP_AFTER_MS = 30_000;

    private @Nullable Origin newest;
    private long lastBusyMs;
    private volatile long lagMs;

    /** Called for each change, so it does not look at the wall clock. */
    public void note(Origin origin) {
        newest = origin;
    }

    public void measure(long nowMs, boolean backPressured) {
        if (newest != null) {
            long sinceMs = newest.commitMs() > 0 ? newest.commitMs() : newest.processMs();
            lagMs = Math.max(0, nowMs - sinceMs);
            lastBusyMs = nowMs;
            newest = null;
        } else if (backPressured) {
            long waitedMs = lagMs + (lastBusyMs > 0 ? nowMs - lastBusyMs : 0);
            lagMs = waitedMs;
            lastBusyMs = nowMs;
        } else if (nowMs - lastBusyMs > CAUGHT_UP_AFTER_MS) {
            lagMs = 0;
            lastBusyMs = 0;
        }
    }

    @Override
    public Long getValue() {
        return lagMs;
    }
}
