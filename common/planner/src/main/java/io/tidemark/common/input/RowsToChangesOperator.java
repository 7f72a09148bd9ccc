package io.tidemark.common.input;

import io.tidemark.common.change.BinaryRows;
import io.tidemark.common.change.Change;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.Origin;
import io.tidemark.common.runtime.BaseOperator;
import io.tidemark.common.runtime.Initializer;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** Converts Flink SQL's rows to changes. An update's two rows become one change if adjacent. */
public final class RowsToChangesOperator extends BaseOperator<RowData, Event> {
    private static final long serialVersionUID = 1L;

    private final RowType rowType;
    private transient BinaryRows rows;
    private transient @Nullable BinaryRowData firstHalf;

    public RowsToChangesOperator(RowType rowType) {
        this.rowType = rowType;
    }

    @Initializer
    @Override
    public void open() {
        rows = new BinaryRows(rowType);
    }

    @Override
    protected void process(RowData row) {
        RowKind kind = row.getRowKind();
        BinaryRowData copy = rows.copyOf(row);
        if (kind != RowKind.UPDATE_AFTER) {
            flush();
        }
        switch (kind) {
            case UPDATE_BEFORE -> firstHalf = copy;
            case DELETE -> emit(Change.of(copy, null, Origin.computed()));
            case INSERT, UPDATE_AFTER -> {
                emit(Change.of(firstHalf, copy, Origin.computed()));
                firstHalf = null;
            }
        }
    }

    @Override
    protected void flush() {
        if (firstHalf != null) {
            emit(Change.of(firstHalf, null, Origin.computed()));
            firstHalf = null;
        }
    }
}
