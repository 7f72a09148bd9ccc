package io.tidemark.bench.scale;

import io.tidemark.bench.support.GeneratedRows;
import io.tidemark.common.change.EventSerializer;
import io.tidemark.common.connector.ChangeSource;
import io.tidemark.common.connector.Connector;
import io.tidemark.common.connector.DeclaredTable;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.apache.flink.api.connector.source.lib.NumberSequenceSource;
import org.apache.flink.api.connector.source.util.ratelimit.RateLimiter;
import org.apache.flink.api.connector.source.util.ratelimit.RateLimiterStrategy;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.connector.datagen.source.DataGeneratorSource;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.TimestampData;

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
        Series series = current;
        var inserts = new GeneratedRows.Inserts(table, row -> read(series, row));
        return new GeneratedRows(
                new DataGeneratorSource<>(
                        inserts, Long.MAX_VALUE, new StopWhenExhausted(), EventSerializer.TYPE),
                "the series");
    }

    private static GenericRowData read(Series series, Long row) {
        if (row == 0) {
            firstReadNs = System.nanoTime();
        }
        if (row == series.rows() - 1L) {
            exhausted = true;
        }
        TimestampData time = TimestampData.fromEpochMillis(series.timeMs(row));
        return GenericRowData.of(row, series.meter(row), time, series.value(row));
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
}
