package io.tidemark.ingest.follow;

import io.tidemark.common.metrics.ProgressMetrics;
import java.sql.SQLException;
import org.apache.flink.metrics.MetricGroup;

/** Shows whether a source has caught up with its database, and how much log it holds back there. */
final class FollowerProgress {
    private static final long MEASURE_PERIOD_MS = 5_000;
    private static final long UNASKED = -1;

    private volatile boolean caughtUp;
    private volatile double heldBytes = Double.NaN;

    /** It is asked for once after each start or scan, since that writes to PostgreSQL's log. */
    private long awaitedEnd = UNASKED;

    private long nextMeasureMs;

    FollowerProgress(MetricGroup group) {
        group.gauge(ProgressMetrics.READ_UP_TO, () -> caughtUp ? System.currentTimeMillis() : 0);
        group.gauge(ProgressMetrics.LOG_HELD, () -> heldBytes);
    }

    void fallBehind() {
        caughtUp = false;
        awaitedEnd = UNASKED;
    }

    /**
     * Follows each turn of an open follower.
     *
     * @param drained whether its last poll has found all that there was
     */
    void measure(Follower follower, boolean scanning, boolean drained) throws SQLException {
        if (scanning) {
            fallBehind();
        } else if (!caughtUp) {
            awaitedEnd = awaitedEnd == UNASKED ? follower.end() : awaitedEnd;
            // Polls have no end to pass.
            caughtUp = follower.hasPassed(awaitedEnd) && (drained || awaitedEnd > 0);
        }
        if (System.currentTimeMillis() >= nextMeasureMs) {
            heldBytes =
                    follower.heldLogBytes().stream().asDoubleStream().findAny().orElse(Double.NaN);
            nextMeasureMs = System.currentTimeMillis() + MEASURE_PERIOD_MS;
        }
    }
}
