package io.tidemark.common.eventtime;

import io.tidemark.common.change.Clocks;
import io.tidemark.common.flink.RowProgram;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/** Reads the time by which a row moves one stream's clock. */
final class TimestampExtractor {
    private final RowProgram.Running eventTime;
    private final int precision;

    TimestampExtractor(StreamClock clock, AbstractStreamOperator<?> host) throws Exception {
        this.eventTime = clock.eventTime().start(host);
        this.precision =
                LogicalTypeChecks.getPrecision(clock.eventTime().resultType().getTypeAt(0));
    }

    /** {@link Clocks#UNSET} if the row has no time. */
    long timeOf(RowData row) throws Exception {
        RowData result = eventTime.applyOrSkip(row);
        if (result == null || result.isNullAt(0)) {
            return Clocks.UNSET;
        }
        return result.getTimestamp(0, precision).getMillisecond();
    }

    void close() throws Exception {
        RowProgram.Running.close(eventTime);
    }
}
