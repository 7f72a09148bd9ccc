package io.tidemark.common.input;

import io.tidemark.common.change.Change;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.Reject;
import io.tidemark.common.change.RowCodec;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.format.message.MessageWriter;
import io.tidemark.common.runtime.BaseOperator;
import io.tidemark.common.runtime.Initializer;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * Converts changes to the rows of Flink SQL, where an update is two rows. Flink assumes that both
 * have the same key and may drop the first, so a change of the key is sent as a delete and an
 * insert. Flink also assumes that a declared key is never NULL, so such a row is rejected.
 */
final class ChangesToRowsOperator extends BaseOperator<Event, RowData> {
    private static final long serialVersionUID = 1L;

    private final TableShape table;
    private transient RowCodec keys;
    private transient int[] declaredKey;

    ChangesToRowsOperator(TableShape table) {
        this.table = table;
    }

    @Initializer
    @Override
    public void open() {
        keys = RowCodec.ofKey(table);
        declaredKey =
                table.key().stream()
                        .filter(column -> !table.rowType().getTypeAt(column).isNullable())
                        .mapToInt(Integer::intValue)
                        .toArray();
    }

    @Override
    protected void process(Event event) {
        if (event instanceof Change change) {
            BinaryRowData before = nullInKey(change.before()) < 0 ? change.before() : null;
            int unfit = nullInKey(change.after());
            BinaryRowData after = unfit < 0 ? change.after() : null;
            if (unfit >= 0) {
                reject(
                        Reject.malformed(
                                table.name(),
                                change.origin(),
                                "key column '%s' is NULL, which a join, a GROUP BY or a stock connector cannot take. For those, declare the table without its PRIMARY KEY"
                                        .formatted(table.rowType().getFieldNames().get(unfit)),
                                new MessageWriter(table).toText(change)));
            }
            boolean update =
                    before != null
                            && after != null
                            && keys.encode(before).equals(keys.encode(after));
            send(before, update ? RowKind.UPDATE_BEFORE : RowKind.DELETE);
            send(after, update ? RowKind.UPDATE_AFTER : RowKind.INSERT);
        }
    }

    /** The first key column that is NULL, or else -1. */
    private int nullInKey(@Nullable BinaryRowData row) {
        for (int column : declaredKey) {
            if (row != null && row.isNullAt(column)) {
                return column;
            }
        }
        return -1;
    }

    private void send(@Nullable BinaryRowData row, RowKind kind) {
        if (row != null) {
            BinaryRowData copy = row.copy();
            copy.setRowKind(kind);
            emit(copy);
        }
    }
}
