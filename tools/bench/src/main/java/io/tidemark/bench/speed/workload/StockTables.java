package io.tidemark.bench.speed.workload;

import io.tidemark.bench.speed.race.RowReceiver;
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

/**
 * A stock Flink connector that reads the {@link Playback} and writes to a receiver, with no
 * conversion of rows.
 */
public final class StockTables implements DynamicTableSourceFactory, DynamicTableSinkFactory {
    private static volatile RowReceiver receiver = (row, added) -> {};

    /** Until the next call. */
    public static void writeTo(RowReceiver rows) {
        receiver = rows;
    }

    public static DataStream<RowData> read(StreamExecutionEnvironment environment) {
        return Playback.current()
                .positions(environment)
                .flatMap(new RowsAt(), InternalTypeInfo.of(Workload.ROW))
                .setParallelism(1);
    }

    public static void write(DataStream<RowData> rows) {
        rows.sinkTo(context -> new Writer());
    }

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
            return Playback.current().workload().isAppendOnly()
                    ? ChangelogMode.insertOnly()
                    : ChangelogMode.all();
        }

        @Override
        public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
            return new DataStreamScanProvider() {
                @Override
                public DataStream<RowData> produceDataStream(
                        ProviderContext provider, StreamExecutionEnvironment environment) {
                    return read(environment);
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
        public void flatMap(Long position, Collector<RowData> out) {
            Playback playback = Playback.current();
            playback.reach(position.intValue());
            RowData before = playback.workload().before(position.intValue());
            RowData after = playback.workload().after(position.intValue());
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
            return SinkV2Provider.of(writerContext -> new Writer());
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

    private record Writer() implements SinkWriter<RowData> {
        @Override
        public void write(RowData row, SinkWriter.Context context) {
            receiver.accept(
                    row,
                    row.getRowKind() == RowKind.INSERT || row.getRowKind() == RowKind.UPDATE_AFTER);
        }

        @Override
        public void flush(boolean endOfInput) {}

        @Override
        public void close() {}
    }
}
