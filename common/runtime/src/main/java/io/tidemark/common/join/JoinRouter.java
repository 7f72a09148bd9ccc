package io.tidemark.common.join;

import io.tidemark.common.change.BinaryRows;
import io.tidemark.common.change.Change;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.WatermarkEvent;
import io.tidemark.common.codec.Bytes;
import io.tidemark.common.runtime.BaseOperator;
import io.tidemark.common.runtime.Initializer;
import io.tidemark.common.runtime.KeyedRecord;
import java.util.List;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.jspecify.annotations.Nullable;

/** Sends each change of one input to the subtask that owns its join key, and watermarks to all. */
final class JoinRouter extends BaseOperator<Event, KeyedRecord<JoinRecord>> {
    private static final long serialVersionUID = 1L;

    private final JoinSpec.Side side;
    private final JoinSpec.Input input;

    private transient List<Bytes> everyGroup;

    JoinRouter(JoinSpec spec, JoinSpec.Side side) {
        this.side = side;
        this.input = spec.input(side);
    }

    @Initializer
    @Override
    public void open() {
        everyGroup = KeyedRecord.keysOfAllGroups(maxParallelism());
    }

    @Override
    protected void process(Event event) throws Exception {
        if (event instanceof WatermarkEvent watermark) {
            everyGroup.forEach(key -> emit(KeyedRecord.value(key, JoinRecord.of(side, watermark))));
        } else if (event instanceof Change change) {
            Bytes oldKey = keyOf(change.before());
            Bytes newKey = keyOf(change.after());
            if (oldKey != null && oldKey.equals(newKey)) {
                send(oldKey, bytesOf(change.before()), bytesOf(change.after()));
            } else {
                send(oldKey, bytesOf(change.before()), null);
                send(newKey, null, bytesOf(change.after()));
            }
        }
    }

    private void send(@Nullable Bytes key, @Nullable Bytes removed, @Nullable Bytes added) {
        Bytes row = added != null ? added : removed;
        if (row != null && (key != null || input.outer())) {
            // Rows without a key go by their own bytes, so that they spread over the subtasks.
            emit(
                    KeyedRecord.value(
                            key != null ? key : row,
                            new JoinRecord(side, removed, added, key == null, null)));
        }
    }

    /** Null if there is no row, or if it can match none. */
    private @Nullable Bytes keyOf(@Nullable BinaryRowData row) throws Exception {
        if (row == null) {
            return null;
        }
        BinaryRowData key = (BinaryRowData) input.key().getKey(row);
        for (int column : input.matchesNothingIfNull()) {
            if (key.isNullAt(column)) {
                return null;
            }
        }
        return bytesOf(key);
    }

    private static @Nullable Bytes bytesOf(@Nullable BinaryRowData row) {
        return row == null ? null : new Bytes(BinaryRows.toBytes(row));
    }
}
