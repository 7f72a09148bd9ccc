package io.tidemark.common.metrics;

import java.util.function.BooleanSupplier;
import org.apache.flink.metrics.MetricGroup;

/** The names of the metrics by which the commands tell how far a job has come. */
public final class ProgressMetrics {
    /** Of a source: the wall time up to which it has read all that was written, or 0. */
    public static final String READ_UP_TO = "readUpToMs";

    /** Of a source: the changes that it has delivered since the last start. */
    public static final String CHANGES_READ = "changesRead";

    /** 1 while an operator has work that its input does not wait for, such as a rebuild. */
    public static final String CATCHING_UP = "catchingUp";

    /** Of a reader of PostgreSQL's log: how much of it the server keeps for its slot. */
    public static final String LOG_HELD = "logHeldBytes";

    private ProgressMetrics() {}

    /** The condition is asked from another thread. */
    public static void reportCatchingUp(MetricGroup group, BooleanSupplier condition) {
        group.gauge(CATCHING_UP, () -> condition.getAsBoolean() ? 1 : 0);
    }
}
