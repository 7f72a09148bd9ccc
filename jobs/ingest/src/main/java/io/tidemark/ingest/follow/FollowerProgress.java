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

    private long askedMs;
    private long nextMeasureMs;

    FollowerProgress(MetricGroup group) {
        group.gauge(ProgressMetrics.READ_UP_TO, () -> caughtUp ? System.currentTimeMillis() : 0);
        group.gauge(ProgressMetrics.LOG_HELD, () -> heldBytes);
    }

    void fallBehind() {
        caughtUp = false;
        awaitedEnd = UNASKED;
    }

    /** While all its tables are stopped, there is nothing to catch up with. */
    void standStill() {
        caughtUp = true;
    }

    /** Follows each turn of an open follower. */
    void measure(Follower follower, boolean scanning) throws SQLException {
        if (scanning) {
            fallBehind();
        } else if (!caughtUp) {
            if (awaitedEnd == UNASKED) {
                awaitedEnd = follower.end();
                askedMs = System.currentTimeMillis();
            }
            caughtUp = follower.hasPassed(awaitedEnd) && follower.hasPolledSince(askedMs);
        }
        if (System.currentTimeMillis() >= nextMeasureMs) {
            heldBytes =
                    follower.heldLogBytes().stream().asDoubleStream().findAny().orElse(Double.NaN);
            nextMeasureMs = System.currentTimeMillis() + MEASURE_PERIOD_MS;
        }
    }
}
