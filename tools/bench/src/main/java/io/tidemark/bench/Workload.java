package io.tidemark.bench;

import java.time.Instant;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.DoubleType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.TimestampType;
import org.jspecify.annotations.Nullable;

/**
 * A seeded changelog of meter readings: 90% inserts in time order, one reading a second for each
 * meter, and 8% updates and 2% deletes of readings up to an hour old. It is made before any run is
 * timed, and held as arrays of numbers so that it takes little of the heap.
 */
final class Workload {
    static final String COLUMNS =
            "id BIGINT, meter INT, ts TIMESTAMP(3), voltage DOUBLE, PRIMARY KEY (id) NOT ENFORCED";
    static final RowType ROW =
            RowType.of(new BigIntType(), new IntType(), new TimestampType(3), new DoubleType());
    static final int METERS = 500;

    private static final long START_MS = Instant.parse("2025-01-01T00:00:00Z").toEpochMilli();
    private static final int READINGS_PER_HOUR = METERS * 3600;
    private static final short ABSENT = -1;

    /** One meter's minute. */
    record Window(int meter, long startMs) {}

    /** What a query gives for a window. */
    record Result(long count, double avg, double min, double max) {
        boolean matches(@Nullable Result other) {
            return other != null
                    && count == other.count
                    && min == other.min
                    && max == other.max
                    && Math.abs(avg - other.avg) < 1e-6;
        }
    }

    /** The workload that the sources of the embedded clusters read. */
    static volatile Workload current = new Workload(0, 0);

    // Voltages are in hundredths of a volt.
    private final int[] ids;
    private final short[] before;
    private final short[] after;
    private final short[] finalVoltages;
    private volatile long firstReadNs;

    Workload(int changes, long seed) {
        ids = new int[changes];
        before = new short[changes];
        after = new short[changes];
        short[] table = new short[changes];
        Random random = new Random(seed);
        int inserted = 0;
        for (int i = 0; i < changes; i++) {
            int dice = random.nextInt(100);
            int old =
                    inserted == 0
                            ? -1
                            : inserted - 1 - random.nextInt(Math.min(inserted, READINGS_PER_HOUR));
            boolean inserts = dice >= 10 || old < 0 || table[old] == ABSENT;
            ids[i] = inserts ? inserted++ : old;
            before[i] = inserts ? ABSENT : table[old];
            after[i] = !inserts && dice < 2 ? ABSENT : (short) (21_000 + random.nextInt(2_000));
            table[ids[i]] = after[i];
        }
        finalVoltages = Arrays.copyOf(table, inserted);
    }

    int size() {
        return ids.length;
    }

    @Nullable GenericRowData before(long change) {
        if (change == 0) {
            firstReadNs = System.nanoTime();
        }
        return row(ids[(int) change], before[(int) change]);
    }

    @Nullable GenericRowData after(long change) {
        return row(ids[(int) change], after[(int) change]);
    }

    /** Since the current run read its first change, which leaves out planning and start-up. */
    double elapsedSeconds() {
        return (double) (System.nanoTime() - firstReadNs) / 1e9;
    }

    private static @Nullable GenericRowData row(int id, short voltage) {
        return voltage == ABSENT
                ? null
                : GenericRowData.of(
                        (long) id,
                        id % METERS,
                        TimestampData.fromEpochMillis(timeMs(id)),
                        voltage / 100.0);
    }

    private static long timeMs(int id) {
        return START_MS + id / METERS * 1000L;
    }

    /** The right answer, from the rows that are left at the end. */
    Map<Window, Result> recompute() {
        Map<Window, DoubleSummaryStatistics> windows = new HashMap<>();
        for (int id = 0; id < finalVoltages.length; id++) {
            if (finalVoltages[id] != ABSENT) {
                windows.computeIfAbsent(
                                new Window(id % METERS, timeMs(id) / 60_000 * 60_000),
                                window -> new DoubleSummaryStatistics())
                        .accept(finalVoltages[id] / 100.0);
            }
        }
        Map<Window, Result> results = new HashMap<>();
        windows.forEach(
                (window, all) ->
                        results.put(
                                window,
                                new Result(
                                        all.getCount(),
                                        all.getAverage(),
                                        all.getMin(),
                                        all.getMax())));
        return results;
    }
}
