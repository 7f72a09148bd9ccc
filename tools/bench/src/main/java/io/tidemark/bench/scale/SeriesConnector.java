package io.tidemark.bench.scale;

import io.tidemark.common.change.BinaryRows;
import io.tidemark.common.change.Change;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.EventSerializer;
import io.tidemark.common.change.Origin;
import io.tidemark.common.connector.ChangeSource;
import io.tidemark.common.connector.Connector;
import io.tidemark.common.connector.DeclaredTable;
import io.tidemark.common.runtime.Initializer;
import io.tidemark.common.state.RepairRequest;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.lib.NumberSequenceSource;
import org.apache.flink.api.connector.source.util.ratelimit.RateLimiter;
import org.apache.flink.api.connector.source.util.ratelimit.RateLimiterStrategy;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.connector.datagen.source.DataGeneratorSource;
import org.apache.flink.connector.datagen.source.GeneratorFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.RowType;

/**
 * Reads {@link #current} as a table. The input does not end after its last row, so that the job's
 * state can be measured.
 */
public final class SeriesConnector implements Connector {
    static volatile Series current = new Series(1, 1, 1);
    static volatile long firstReadNs;
    static volatile boolean exhausted;

    @Override
    public String name() {
        return "series";
    }

    @Override
    public List<ConfigOption<?>> options() {
        return List.of();
    }

    @Override
    public ChangeSource source(DeclaredTable table) {
        return new Inserts(current, table.shape().rowType());
    }

    private record Inserts(Series series, RowType rowType) implements ChangeSource {
        @Override
        public DataStream<Event> read(
                StreamExecutionEnvironment environment, String uid, RepairRequest reread) {
            return ChangeSource.add(source(), environment, uid, reread).setParallelism(1);
        }

        private Source<Event, ?, ?> source() {
            return new DataGeneratorSource<>(
                    new InsertAt(series, rowType),
                    Long.MAX_VALUE,
                    new StopWhenExhausted(),
                    EventSerializer.TYPE);
        }

        @Override
        public Splits splits() {
            return Splits.ONE_READER;
        }

        @Override
        public String location() {
            return "the series";
        }

        @Override
        public boolean matchedByKey() {
            return true;
        }
    }

    private record StopWhenExhausted()
            implements RateLimiterStrategy<NumberSequenceSource.NumberSequenceSplit> {
        @Override
        public RateLimiter<NumberSequenceSource.NumberSequenceSplit> createRateLimiter(
                int parallelism) {
            return new RateLimiter<>() {
                private final CompletableFuture<Void> now = CompletableFuture.allOf();

                @Override
                public CompletionStage<Void> acquire(int permits) {
                    return exhausted ? new CompletableFuture<>() : now;
                }
            };
        }
    }

    private static final class InsertAt implements GeneratorFunction<Long, Event> {
        private final Series series;
        private final RowType rowType;
        private transient BinaryRows rows;

        InsertAt(Series series, RowType rowType) {
            this.series = series;
            this.rowType = rowType;
        }

        @Initializer
        @Override
        public void open(SourceReaderContext context) {
            rows = new BinaryRows(rowType);
        }

        @Override
        public Event map(Long row) {
            if (row == 0) {
                firstReadNs = System.nanoTime();
            }
            if (row == series.rows() - 1L) {
                exhausted = true;
            }
            return Change.of(
                    null,
                    rows.copyOf(
                            GenericRowData.of(
                                    row,
                                    series.meter(row),
                                    TimestampData.fromEpochMillis(series.timeMs(row)),
                                    series.value(row))),
                    Origin.computed());
        }
    }
}
