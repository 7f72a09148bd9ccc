package io.tidemark.bench.speed.workload;

import io.tidemark.bench.speed.race.RowReceiver;
import java.util.BitSet;
import org.apache.flink.table.data.RowData;

/** Judges a contestant's copy of the readings against the rows that are left at the end. */
public final class RowTable implements RowReceiver {
    private final long[] expected;
    private final BitSet differing = new BitSet();

    /** At first it is empty, so every row is missing. */
    public RowTable(Workload workload) {
        expected = new long[workload.size()];
        workload.forEachFinalRow(
                (id, meter, timeMs, voltage) -> {
                    expected[id] = fingerprint(meter, timeMs, voltage);
                    differing.set(id);
                });
    }

    /** Odd, since zero stands for no row. */
    private static long fingerprint(int meter, long timeMs, double voltage) {
        return ((timeMs * 1_000_003 + meter) * 1_000_003 + Double.doubleToLongBits(voltage)) * 2
                + 1;
    }

    @Override
    public void accept(RowData row, boolean added) {
        int id = Math.toIntExact(row.getLong(0));
        if (added) {
            put(id, row.getInt(1), row.getTimestamp(2, 3).getMillisecond(), row.getDouble(3));
        } else {
            differing.set(id, expected[id] != 0);
        }
    }

    public void put(int id, int meter, long timeMs, double voltage) {
        differing.set(id, expected[id] != fingerprint(meter, timeMs, voltage));
    }

    /** Missing, extra and different rows together. */
    public long wrong() {
        return differing.cardinality();
    }
}
