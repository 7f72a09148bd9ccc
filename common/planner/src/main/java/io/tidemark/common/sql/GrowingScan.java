package io.tidemark.common.sql;

import io.tidemark.common.input.TableInput;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.abilities.SupportsWatermarkPushDown;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * A scan of a table of ours that only grows, and has a {@code WATERMARK FOR}. It makes Flink's
 * watermarks itself, so that {@link LateRowGuard} can do that in its place.
 */
final class GrowingScan extends InputScan implements SupportsWatermarkPushDown {
    private @Nullable WatermarkStrategy<RowData> strategy;

    GrowingScan(SqlSession session, TableInput input) {
        super(session, input);
    }

    @Override
    public void applyWatermark(WatermarkStrategy<RowData> declared) {
        strategy = declared;
    }

    @Override
    DataStream<RowData> rows() {
        return session.scan(input, strategy);
    }

    @Override
    public DynamicTableSource copy() {
        GrowingScan copy = new GrowingScan(session, input);
        copy.strategy = strategy;
        return copy;
    }
}
