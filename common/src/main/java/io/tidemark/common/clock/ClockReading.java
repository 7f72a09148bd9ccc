package io.tidemark.common.clock;

import io.tidemark.common.change.Clocks;
import io.tidemark.common.runtime.RowProgram;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads the time by which a row moves one stream's clock. */
final class ClockReading {
    private static final Logger LOG = LoggerFactory.getLogger(ClockReading.class);

    private final StreamClock clock;
    private final RowProgram.Running eventTime;
    private final int precision;
    private long horizonMs = Long.MIN_VALUE;
    private boolean warned;

    ClockReading(StreamClock clock, AbstractStreamOperator<?> host) throws Exception {
        this.clock = clock;
        this.eventTime = clock.eventTime().start(host);
        this.precision =
                LogicalTypeChecks.getPrecision(clock.eventTime().resultType().getTypeAt(0));
    }

    /** {@link Clocks#UNSET} if the row has no time, or one too far ahead to be believed. */
    long timeOf(RowData row) throws Exception {
        RowData result = eventTime.applyOrSkip(row);
        if (result == null || result.isNullAt(0)) {
            return Clocks.UNSET;
        }
        long timeMs = result.getTimestamp(0, precision).getMillisecond();
        if (timeMs > horizonMs) {
            horizonMs = clock.horizonMs();
        }
        if (timeMs <= horizonMs) {
            return timeMs;
        }
        if (!warned) {
            warned = true;
            LOG.warn(
                    "Stream '{}' met a row from the future, which counts but does not move the"
                            + " clock. If many are, check 'table.local-time-zone' and"
                            + " 'tidemark.max-future'.",
                    clock.stream());
        }
        return Clocks.UNSET;
    }

    void close() throws Exception {
        RowProgram.Running.close(eventTime);
    }
}
