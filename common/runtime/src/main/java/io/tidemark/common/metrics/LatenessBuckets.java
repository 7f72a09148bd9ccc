package io.tidemark.common.metrics;

import static java.util.concurrent.TimeUnit.DAYS;
import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import java.io.Serializable;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import java.util.function.DoubleUnaryOperator;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * A histogram of how far rows were behind the stream's event time when they arrived. The buckets
 * end at round times, such as 5 s or 10 min, so that each end can be suggested as a {@code
 * WATERMARK} delay.
 */
final class LatenessBuckets implements Serializable {
    /** Inclusive. The last is 11,000 years, which no two timestamps are apart. */
    private static final long[] ENDS_MS =
            Stream.of(
                            ends(MILLISECONDS, 0, 1, 2, 5, 10, 20, 50, 100, 200, 500),
                            ends(SECONDS, 1, 2, 3, 5, 10, 15, 20, 30, 45),
                            ends(MINUTES, 1, 2, 3, 5, 10, 15, 20, 30, 45),
                            ends(HOURS, 1, 2, 3, 4, 6, 8, 12, 18),
                            ends(
                                    DAYS, 1, 2, 3, 5, 7, 10, 14, 21, 30, 45, 60, 90, 180, 365,
                                    1_000, 10_000, 100_000, 4_000_000))
                    .flatMapToLong(ends -> ends)
                    .toArray();

    private final long[] counts = new long[ENDS_MS.length];

    private static LongStream ends(TimeUnit unit, long... amounts) {
        return Arrays.stream(amounts).map(unit::toMillis);
    }

    void add(long latenessMs, long rows) {
        int found = latenessMs <= 0 ? 0 : Arrays.binarySearch(ENDS_MS, latenessMs);
        counts[found >= 0 ? found : Math.min(-found - 1, counts.length - 1)] += rows;
    }

    void add(LatenessBuckets other) {
        Arrays.setAll(counts, bucket -> counts[bucket] + other.counts[bucket]);
    }

    long rows() {
        return Arrays.stream(counts).sum();
    }

    long punctualRows() {
        return counts[0];
    }

    /** The smallest bucket end that covers at least this many rows. */
    long coveringMs(long rows) {
        int bucket = 0;
        for (long covered = counts[0]; covered < rows && bucket + 1 < counts.length; ) {
            covered += counts[++bucket];
        }
        return ENDS_MS[bucket];
    }

    /** The mean of {@code term} over all rows, each taken at the end of its bucket. */
    double mean(DoubleUnaryOperator term) {
        IntToDoubleFunction total =
                i -> term.applyAsDouble((double) ENDS_MS[i]) * (double) counts[i];
        return IntStream.range(0, counts.length).mapToDouble(total).sum()
                / (double) Math.max(rows(), 1);
    }

    /** Each count is stored with its end, so that the ends are free to change. */
    void write(ByteWriter out) {
        out.writeLong(counts.length);
        for (int bucket = 0; bucket < counts.length; bucket++) {
            out.writeLong(ENDS_MS[bucket]).writeLong(counts[bucket]);
        }
    }

    void addStored(ByteReader in) {
        for (int left = in.readInt(); left > 0; left--) {
            add(in.readLong(), in.readLong());
        }
    }
}
