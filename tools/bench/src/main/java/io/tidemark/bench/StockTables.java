package io.tidemark.bench;

import java.util.Set;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.ProviderContext;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.sink.SinkV2Provider;
import org.apache.flink.table.connector.source.DataStreamScanProvider;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.Collector;

/** The workload and the result table as a stock Flink connector, with no conversion of rows. */
public final class StockTables implements DynamicTableSourceFactory, DynamicTableSinkFactory {
    static volatile ResultTable results = new ResultTable();

    @Override
    public String factoryIdentifier() {
        return "stock-workload";
    }

    @Override
    public Set<ConfigOption<?>> requiredOptions() {
        return Set.of();
    }

    @Override
    public Set<ConfigOption<?>> optionalOptions() {
        return Set.of();
    }

    @Override
    public DynamicTableSource createDynamicTableSource(Context context) {
        return new Readings();
    }

    @Override
    public DynamicTableSink createDynamicTableSink(Context context) {
        return new Results();
    }

    private record Readings() implements ScanTableSource {
        @Override
        public ChangelogMode getChangelogMode() {
            return ChangelogMode.all();
        }

        @Override
        public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
            return new DataStreamScanProvider() {
                @Override
                public DataStream<RowData> produceDataStream(
                        ProviderContext provider, StreamExecutionEnvironment environment) {
                    return environment
                            .fromSequence(0, Workload.current.size() - 1L)
                            .flatMap(new RowsAt(), InternalTypeInfo.of(Workload.ROW));
                }

                @Override
                public boolean isBounded() {
                    return true;
                }
            };
        }

        @Override
        public DynamicTableSource copy() {
            return this;
        }

        @Override
        public String asSummaryString() {
            return "workload";
        }
    }

    private record RowsAt() implements FlatMapFunction<Long, RowData> {
        @Override
        public void flatMap(Long index, Collector<RowData> out) {
            RowData before = Workload.current.before(index);
            RowData after = Workload.current.after(index);
            if (before != null) {
                before.setRowKind(after == null ? RowKind.DELETE : RowKind.UPDATE_BEFORE);
                out.collect(before);
            }
            if (after != null) {
                after.setRowKind(before == null ? RowKind.INSERT : RowKind.UPDATE_AFTER);
                out.collect(after);
            }
        }
    }

    private record Results() implements DynamicTableSink {
        @Override
        public ChangelogMode getChangelogMode(ChangelogMode requested) {
            return ChangelogMode.upsert();
        }

        @Override
        public SinkRuntimeProvider getSinkRuntimeProvider(DynamicTableSink.Context context) {
            return SinkV2Provider.of(writerContext -> new ResultWriter());
        }

        @Override
        public DynamicTableSink copy() {
            return this;
        }

        @Override
        public String asSummaryString() {
            return "results";
        }
    }

    private record ResultWriter() implements SinkWriter<RowData> {
        @Override
        public void write(RowData row, SinkWriter.Context context) {
            if (row.getRowKind() == RowKind.DELETE || row.getRowKind() == RowKind.UPDATE_BEFORE) {
                results.remove(row);
            } else {
                results.put(row);
            }
        }

        @Override
        public void flush(boolean endOfInput) {}

        @Override
        public void close() {}
    }
}
