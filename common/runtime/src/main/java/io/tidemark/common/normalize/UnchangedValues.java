package io.tidemark.common.normalize;

import io.tidemark.common.change.BinaryRows;
import io.tidemark.common.change.Change;
import io.tidemark.common.change.Reject;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.format.message.MessageWriter;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;

/** Gives a change's {@link Change#unchanged} columns the values of the row that it replaces. */
final class UnchangedValues {
    private final TableShape table;
    private final List<String> names;
    private final List<RowData.FieldGetter> getters;
    private final BinaryRows rows;

    UnchangedValues(TableShape table) {
        RowType type = table.rowType();
        this.table = table;
        this.names = type.getFieldNames();
        this.getters =
                IntStream.range(0, names.size())
                        .mapToObj(i -> RowData.createFieldGetter(type.getTypeAt(i).copy(true), i))
                        .toList();
        this.rows = new BinaryRows(type);
    }

    Change fill(Change change, RowData held) {
        GenericRowData row = new GenericRowData(names.size());
        for (int i = 0; i < names.size(); i++) {
            RowData from = change.unchanged().contains(names.get(i)) ? held : change.row();
            row.setField(i, getters.get(i).getFieldOrNull(from));
        }
        return new Change(
                change.before(),
                rows.copyOf(row),
                change.snapshot(),
                change.origin(),
                change.clocks());
    }

    /** For a change whose key has no row. */
    Reject reject(Change change) {
        return Reject.malformed(
                table.name(),
                change.origin(),
                "column '%s' holds __debezium_unavailable_value in place of its value, and no earlier row has this key. Give the source table REPLICA IDENTITY FULL, and update the row again"
                        .formatted(change.unchanged().get(0)),
                new MessageWriter(table).toText(change));
    }
}
