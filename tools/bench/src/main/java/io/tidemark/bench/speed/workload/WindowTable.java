package io.tidemark.bench.speed.workload;

import io.tidemark.bench.speed.race.RowReceiver;
import java.time.Duration;
import java.util.BitSet;
import java.util.HashSet;
import java.util.IntSummaryStatistics;
import java.util.LongSummaryStatistics;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.flink.table.data.RowData;

/**
 * Judges a contestant's windows against a recomputation from the rows that are left at the end. Its
 * rows are meter, start, count, avg, min and max. Windows start each minute.
 */
public final class WindowTable implements RowReceiver {
    public static final String COLUMNS =
            "meter INT, start_time TIMESTAMP(3), n BIGINT, mean DOUBLE, low DOUBLE, high DOUBLE,"
                    + " PRIMARY KEY (meter, start_time) NOT ENFORCED";

    private static final long MINUTE_MS = Duration.ofMinutes(1).toMillis();

    private record Stray(int meter, long startMs) {}

    private final int meters;
    private final long firstMinute;
    private final int[] counts;
    private final double[] sums;
    private final double[] lows;
    private final double[] highs;
    private final BitSet differing = new BitSet();
    private final Set<Stray> strays = new HashSet<>();

    /** At first it is empty, so every window is missing. */
    public WindowTable(Workload workload, int windowMinutes) {
        IntSummaryStatistics allMeters = new IntSummaryStatistics();
        LongSummaryStatistics minutes = new LongSummaryStatistics();
        workload.forEachFinalRow(
                (id, meter, timeMs, voltage) -> {
                    allMeters.accept(meter);
                    minutes.accept(timeMs / MINUTE_MS);
                });
        meters = allMeters.getMax() + 1;
        firstMinute = minutes.getMin() - windowMinutes + 1;
        counts = new int[Math.toIntExact((minutes.getMax() - firstMinute + 1) * meters)];
        sums = new double[counts.length];
        lows = new double[counts.length];
        highs = new double[counts.length];
        workload.forEachFinalRow(
                (id, meter, timeMs, voltage) -> {
                    for (int earlier = 0; earlier < windowMinutes; earlier++) {
                        expect(indexOf(meter, (timeMs / MINUTE_MS - earlier) * MINUTE_MS), voltage);
                    }
                });
    }

    private void expect(int window, double voltage) {
        lows[window] = counts[window] == 0 ? voltage : Math.min(lows[window], voltage);
        highs[window] = counts[window] == 0 ? voltage : Math.max(highs[window], voltage);
        sums[window] += voltage;
        counts[window]++;
        differing.set(window);
    }

    /** Negative outside the workload's meters and minutes. */
    private int indexOf(int meter, long startMs) {
        long index = (startMs / MINUTE_MS - firstMinute) * meters + meter;
        return meter < 0
                        || meter >= meters
                        || startMs % MINUTE_MS != 0
                        || index < 0
                        || index >= counts.length
                ? -1
                : (int) index;
    }

    @Override
    public void accept(RowData row, boolean added) {
        int meter = row.getInt(0);
        long startMs = row.getTimestamp(1, 3).getMillisecond();
        if (added) {
            put(
                    meter,
                    startMs,
                    row.getLong(2),
                    row.getDouble(3),
                    row.getDouble(4),
                    row.getDouble(5));
        } else {
            remove(meter, startMs);
        }
    }

    public synchronized void put(
            int meter, long startMs, long count, double mean, double low, double high) {
        int window = indexOf(meter, startMs);
        if (window < 0) {
            strays.add(new Stray(meter, startMs));
        } else {
            boolean right =
                    count == counts[window]
                            && low == lows[window]
                            && high == highs[window]
                            && Math.abs(mean - sums[window] / counts[window]) < 1e-6;
            differing.set(window, !right);
        }
    }

    public synchronized void remove(int meter, long startMs) {
        int window = indexOf(meter, startMs);
        if (window < 0) {
            strays.remove(new Stray(meter, startMs));
        } else {
            differing.set(window, counts[window] > 0);
        }
    }

    /** Missing, extra and different windows together. */
    public synchronized long wrong() {
        return (long) differing.cardinality() + strays.size();
    }

    /** The sum of the right counts. */
    public long rows() {
        return IntStream.of(counts).asLongStream().sum();
    }
}
