package io.tidemark.common.sql;

import io.tidemark.common.input.TableInput;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.LookupTableSource;
import org.apache.flink.table.connector.source.abilities.SupportsReadingMetadata;
import org.apache.flink.table.connector.source.abilities.SupportsSourceWatermark;
import org.apache.flink.table.connector.source.abilities.SupportsWatermarkPushDown;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.DataType;

/** A scan of a {@link StockInput}, whose rows already have their watermarks and metadata. */
class StockScan extends InputScan
        implements SupportsWatermarkPushDown, SupportsSourceWatermark, SupportsReadingMetadata {
    final DynamicTableSource stock;

    private StockScan(SqlSession session, TableInput input, DynamicTableSource stock) {
        super(session, input);
        this.stock = stock;
    }

    static StockScan of(SqlSession session, TableInput input, DynamicTableSource stock) {
        return stock instanceof LookupTableSource
                ? new WithLookup(session, input, stock)
                : new StockScan(session, input, stock);
    }

    static Map<String, DataType> metadataOf(DynamicTableSource source) {
        return source instanceof SupportsReadingMetadata readable
                ? readable.listReadableMetadata()
                : Map.of();
    }

    @Override
    public Map<String, DataType> listReadableMetadata() {
        return metadataOf(stock);
    }

    @Override
    public void applyReadableMetadata(List<String> keys, DataType producedType) {
        if (stock instanceof SupportsReadingMetadata readable) {
            readable.applyReadableMetadata(keys, producedType);
        }
    }

    @Override
    public boolean supportsMetadataProjection() {
        return false;
    }

    @Override
    public void applyWatermark(WatermarkStrategy<RowData> strategy) {}

    @Override
    public void applySourceWatermark() {}

    @Override
    public DynamicTableSource copy() {
        return of(session, input, stock.copy());
    }

    /** A lookup join reads nothing that could be shared, so it goes straight to the connector. */
    private static final class WithLookup extends StockScan implements LookupTableSource {
        WithLookup(SqlSession session, TableInput input, DynamicTableSource stock) {
            super(session, input, stock);
        }

        @Override
        public LookupTableSource.LookupRuntimeProvider getLookupRuntimeProvider(
                LookupTableSource.LookupContext context) {
            return ((LookupTableSource) stock).getLookupRuntimeProvider(context);
        }
    }
}
