package io.tidemark.bench.speed.workload;

import io.tidemark.common.change.BinaryRows;
import io.tidemark.common.change.Change;
import io.tidemark.common.change.Origin;
import java.time.Instant;
import java.util.Arrays;
import java.util.Random;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.DoubleType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.TimestampType;
import org.jspecify.annotations.Nullable;

/**
 * A seeded changelog of meter readings. Unless it is append-only, 8% of it are updates and 2%
 * deletes of readings up to an hour old. It is made before a lap is timed, and held as arrays of
 * numbers so that it takes little of the heap.
 */
public final class Workload {
    public static final int METERS = 500;
    public static final String COLUMNS =
            "id BIGINT, meter INT, ts TIMESTAMP(3), voltage DOUBLE, PRIMARY KEY (id) NOT ENFORCED";
    public static final RowType ROW =
            RowType.of(
                    new LogicalType[] {
                        new BigIntType(false), new IntType(), new TimestampType(3), new DoubleType()
                    },
                    new String[] {"id", "meter", "ts", "voltage"});

    private static final long SEED = 1;
    private static final long START_MS = Instant.parse("2025-01-01T00:00:00Z").toEpochMilli();
    private static final Pattern EACH_SECOND = Pattern.regular(METERS, 1_000);
    private static final short ABSENT = -1;

    /** Takes a row of the table that the changes leave. */
    public interface Visitor {
        void accept(int id, int meter, long timeMs, double voltage);
    }

    private final Pattern pattern;
    private final boolean appendOnly;
    private final int[] ids;

    // Voltages are in hundredths of a volt.
    private final short[] before;
    private final short[] after;
    private final short[] finalVoltages;

    private Workload(int changes, Pattern pattern, boolean appendOnly) {
        this.pattern = pattern;
        this.appendOnly = appendOnly;
        ids = new int[changes];
        before = new short[changes];
        after = new short[changes];
        finalVoltages = new short[changes];
        Arrays.fill(finalVoltages, ABSENT);
        Random random = new Random(SEED);
        int inserted = 0;
        for (int i = 0; i < changes; i++) {
            int dice = random.nextInt(100);
            int recent = Math.min(inserted, pattern.readingsPerHour());
            int old = inserted == 0 ? 0 : inserted - 1 - random.nextInt(recent);
            boolean inserts = appendOnly || dice >= 10 || finalVoltages[old] == ABSENT;
            ids[i] = inserts ? inserted++ : old;
            before[i] = inserts ? ABSENT : finalVoltages[old];
            after[i] = !inserts && dice < 2 ? ABSENT : (short) (21_000 + random.nextInt(2_000));
            finalVoltages[ids[i]] = after[i];
        }
    }

    /** The usual one: each meter reports once a second. */
    public static Workload changing(int changes) {
        return new Workload(changes, EACH_SECOND, false);
    }

    public static Workload changing(int changes, int meters, long periodMs) {
        return new Workload(changes, Pattern.regular(meters, periodMs), false);
    }

    public static Workload appendOnly(int changes) {
        return new Workload(changes, EACH_SECOND, true);
    }

    public static Workload backFill(int changes) {
        return new Workload(changes, EACH_SECOND.withBackFill(changes), false);
    }

    public static Workload hotKey(int changes) {
        return new Workload(changes, EACH_SECOND.withHotKey(), false);
    }

    /** A meter for every two changes. */
    public static Workload manyKeys(int changes) {
        return changing(changes, changes / 2, 1_000);
    }

    public int size() {
        return ids.length;
    }

    boolean isAppendOnly() {
        return appendOnly;
    }

    @Nullable GenericRowData before(int change) {
        return row(ids[change], before[change]);
    }

    @Nullable GenericRowData after(int change) {
        return row(ids[change], after[change]);
    }

    public Change change(int index, BinaryRows rows) {
        RowData old = before(index);
        RowData now = after(index);
        return Change.of(
                old == null ? null : rows.copyOf(old),
                now == null ? null : rows.copyOf(now),
                Origin.computed());
    }

    private @Nullable GenericRowData row(int id, short voltage) {
        return voltage == ABSENT
                ? null
                : GenericRowData.of(
                        (long) id,
                        pattern.meter().applyAsInt(id),
                        TimestampData.fromEpochMillis(timeMs(id)),
                        voltage / 100.0);
    }

    private long timeMs(int id) {
        return START_MS + pattern.sinceStartMs().applyAsLong(id);
    }

    public void forEachFinalRow(Visitor rows) {
        for (int id = 0; id < finalVoltages.length; id++) {
            if (finalVoltages[id] != ABSENT) {
                rows.accept(
                        id, pattern.meter().applyAsInt(id), timeMs(id), finalVoltages[id] / 100.0);
            }
        }
    }
}
