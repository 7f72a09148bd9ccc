package io.tidemark.common.feed;

import io.tidemark.common.change.Change;
import io.tidemark.common.change.Event;
import io.tidemark.common.runtime.Step;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** Hands changes to SQL, which carries an update as two rows. */
final class ChangesToRows extends Step<Event, RowData> {
    private static final long serialVersionUID = 1L;

    @Override
    protected void process(Event event) {
        if (event instanceof Change change) {
            send(change.before(), change.after() == null ? RowKind.DELETE : RowKind.UPDATE_BEFORE);
            send(change.after(), change.before() == null ? RowKind.INSERT : RowKind.UPDATE_AFTER);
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
