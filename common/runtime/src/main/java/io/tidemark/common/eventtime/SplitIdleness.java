package io.tidemark.common.eventtime;

import java.time.Duration;

/**
 * Says whether a table has been delivering for the idle timeout since one of its splits ran dry.
 *
 * <p>When the whole table is silent for longer than the timeout, its writer may be down, and may
 * bring the splits back one by one. So the wait starts anew. A table that only ever delivers
 * between such silences would wait for ever, so a split is also idle once it has missed three
 * comebacks.
 */
final class SplitIdleness {
    private static final int COMEBACKS = 3;

    /** When a split ran dry, and how often the table had come back by then. */
    record Since(long timeMs, long comebacks) {}

    private final long timeoutMs;
    private long comebacks;
    private long cameBackMs;
    private long deliveredMs;

    SplitIdleness(Duration timeout) {
        this.timeoutMs = timeout.toMillis();
    }

    /** Notes that some split of the table has just delivered. */
    void delivered(long nowMs) {
        if (isSilent(nowMs)) {
            comebacks++;
            cameBackMs = nowMs;
        }
        deliveredMs = nowMs;
    }

    Since since(long nowMs) {
        return new Since(nowMs, comebacks);
    }

    boolean isIdle(Since dry, long nowMs) {
        return comebacks - dry.comebacks() >= COMEBACKS
                || (!isSilent(nowMs)
                        && deliveredMs - Math.max(cameBackMs, dry.timeMs()) >= timeoutMs);
    }

    private boolean isSilent(long nowMs) {
        return comebacks == 0 || nowMs - deliveredMs > timeoutMs;
    }
}
