package io.tidemark.common.reconcile;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.change.BinaryRows;
import io.tidemark.common.change.Change;
import io.tidemark.common.change.Clocks;
import io.tidemark.common.change.EarlyFireTimes;
import io.tidemark.common.change.Origin;
import io.tidemark.common.change.RowCodec;
import io.tidemark.common.change.SnapshotPhase;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.change.WatermarkEvent;
import io.tidemark.common.runtime.KeyedRecord;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** A table of an id and a value, which tests hold as a map. */
public final class Pairs {
    public static final TableShape TABLE =
            new TableShape("m", RowType.of(new IntType(), new IntType()), List.of(0));
    public static final Clocks CLOCKS = Clocks.NONE.advance(0, 1_000);

    private final BinaryRows rows = new BinaryRows(TABLE.rowType());
    private final RowCodec keys = RowCodec.ofKey(TABLE);

    public BinaryRowData row(int id, @Nullable Integer value) {
        return rows.copyOf(GenericRowData.of(id, value));
    }

    /** An upsert, or without a value a delete. */
    public KeyedRecord<Change> set(int id, @Nullable Integer value) {
        BinaryRowData row = row(id, value);
        return keyed(
                value == null
                        ? Change.of(row, null, Origin.computed())
                        : Change.of(null, row, Origin.computed()));
    }

    public KeyedRecord<Change> keyed(Change change) {
        return KeyedRecord.value(keys.encode(change.row()), change.withClocks(CLOCKS));
    }

    public static WatermarkEvent watermark(SnapshotPhase phase) {
        Clocks clocks = phase == SnapshotPhase.RUNNING ? Clocks.NONE : CLOCKS;
        return new WatermarkEvent(0, 1, 1, true, phase, clocks, false, EarlyFireTimes.NONE);
    }

    /** Applies a change, whose before-image must be the row that the table has. */
    public static void apply(Change change, Map<Integer, Integer> table) {
        int id = change.row().getInt(0);
        BinaryRowData before = change.before();
        assertThat(
                        change.after() == null
                                ? table.remove(id)
                                : table.put(id, change.row().getInt(1)))
                .as("the row before a change of %s", id)
                .isEqualTo(before == null ? null : before.getInt(1));
    }
}
