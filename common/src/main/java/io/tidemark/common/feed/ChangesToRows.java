package io.tidemark.common.feed;

import io.tidemark.common.change.Change;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.RowCodec;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.runtime.Initializer;
import io.tidemark.common.runtime.Step;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * Hands changes to SQL, which carries an update as two rows. It takes the two to have one key, and
 * may drop the first. So a change of the key goes as a delete and an insert.
 */
final class ChangesToRows extends Step<Event, RowData> {
    private static final long serialVersionUID = 1L;

    private final TableShape table;
    private transient RowCodec keys;

    ChangesToRows(TableShape table) {
        this.table = table;
    }

    @Initializer
    @Override
    public void open() {
        keys = RowCodec.ofKey(table);
    }

    @Override
    protected void process(Event event) {
        if (event instanceof Change change) {
            BinaryRowData before = change.before();
            BinaryRowData after = change.after();
            boolean update =
                    before != null
                            && after != null
                            && keys.encode(before).equals(keys.encode(after));
            send(before, update ? RowKind.UPDATE_BEFORE : RowKind.DELETE);
            send(after, update ? RowKind.UPDATE_AFTER : RowKind.INSERT);
        }
    }

    private void send(@Nullable BinaryRowData row, RowKind kind) {
        if (row != null) {
            BinaryRowData copy = row.copy();
            copy.setRowKind(kind);
            emit(copy);
        }
    }
}
