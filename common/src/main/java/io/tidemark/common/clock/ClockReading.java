package io.tidemark.common.clock;

import io.tidemark.common.change.Clocks;
import io.tidemark.common.runtime.RowProgram;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/** Reads the time by which a row moves one stream's clock. */
final class ClockReading {
    private final StreamClock clock;
    private final RowProgram.Running eventTime;
    private final int precision;
    private long horizonMs = Long.MIN_VALUE;

    ClockReading(StreamClock clock, AbstractStreamOperator<?> host) throws Exception {
        this.clock = clock;
        this.eventTime = clock.eventTime().start(host);
        this.precision =
                LogicalTypeChecks.getPrecision(clock.eventTime().resultType().getTypeAt(0));
    }

    /**
     * {@link Clocks#UNSET} if the row has no time, and {@link TableClock#FUTURE} if that is too far
     * ahead.
     */
    long timeOf(RowData row) throws Exception {
        RowData result = eventTime.applyOrSkip(row);
        if (result == null || result.isNullAt(0)) {
            return Clocks.UNSET;
        }
        long timeMs = result.getTimestamp(0, precision).getMillisecond();
        if (timeMs > horizonMs) {
            horizonMs = clock.horizonMs();
        }
        return timeMs <= horizonMs ? timeMs : TableClock.FUTURE;
    }

    void close() throws Exception {
        RowProgram.Running.close(eventTime);
    }
}
