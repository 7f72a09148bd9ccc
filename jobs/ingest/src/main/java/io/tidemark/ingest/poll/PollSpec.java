package io.tidemark.ingest.poll;

import io.tidemark.ingest.table.CaptureMethod;
import java.io.Serializable;
import java.time.Duration;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/**
 * How tables are polled.
 *
 * @param column the cursor or the flag; null for {@link CaptureMethod#TRIGGER} and for a bare
 *     snapshot
 * @param compareInterval null for the method's own pace, and zero for never
 * @param overlap how long after a cursor's value was drawn its transaction may still begin
 * @param zone that of a cursor's times if they have none; null for the server's
 */
public record PollSpec(
        CaptureMethod method,
        @Nullable String column,
        Duration interval,
        @Nullable Duration compareInterval,
        Duration overlap,
        @Nullable ZoneId zone,
        String flagPending,
        String flagDone)
        implements Serializable {
    /** So that comparisons take at most a twentieth of the time. */
    static final int REST_FACTOR = 19;

    /** When the next comparison is due, if the last full read has just ended and took this long. */
    long nextComparisonMs(long nowMs, long tookMs) {
        if (compareInterval != null) {
            return compareInterval.isZero() ? Long.MAX_VALUE : nowMs + compareInterval.toMillis();
        }
        if (method == CaptureMethod.ID || method == CaptureMethod.TRIGGER) {
            return Long.MAX_VALUE;
        }
        // Versions that count for each row are no cursor, so only comparisons see them change.
        Duration least = Duration.ofSeconds(method == CaptureMethod.VERSION ? 10 : 60);
        return nowMs + Math.max(least.toMillis(), REST_FACTOR * tookMs);
    }
}
