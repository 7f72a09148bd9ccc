package io.tidemark.common.normalize;

import static java.util.stream.Collectors.joining;

import io.tidemark.common.change.BinaryRows;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.script.Token;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;

/**
 * Every column list under which a key index has stored rows, oldest first. A row is converted when
 * it is read, so an edit of the list costs nothing at the restore. Not thread-safe.
 */
public final class RowLayouts {
    private final List<String> lists;
    private final List<ColumnEdit> edits;
    private final int arity;

    private RowLayouts(List<String> lists, List<ColumnEdit> edits, int arity) {
        this.lists = lists;
        this.edits = edits;
        this.arity = arity;
    }

    /**
     * Adds the table's columns to the earlier lists. Empty if the stored rows cannot be converted.
     *
     * @param earlierKey the {@link #keyOf key} under the last of the earlier lists
     * @param getsAllRows whether every row comes again after an edit, so that an ambiguous one does
     *     no harm
     */
    static Optional<RowLayouts> of(
            List<String> earlier, String earlierKey, TableShape table, boolean getsAllRows) {
        List<String> lists = new ArrayList<>(earlier);
        String now = columnsOf(table);
        boolean edited = !lists.isEmpty() && !lists.get(lists.size() - 1).equals(now);
        if (lists.isEmpty() || edited) {
            lists.add(now);
        }
        List<ColumnEdit> edits = new ArrayList<>();
        for (int i = 1; i < lists.size(); i++) {
            Optional<ColumnEdit> edit =
                    ColumnEdit.between(parse(lists.get(i - 1)), parse(lists.get(i)));
            if (edit.isEmpty()) {
                return Optional.empty();
            }
            edits.add(edit.get());
        }
        boolean sameKey =
                edited
                        ? edits.get(edits.size() - 1)
                                .earlierKey(table.key())
                                .map(RowLayouts::join)
                                .equals(Optional.of(earlierKey))
                        : earlier.isEmpty() || earlierKey.equals(keyOf(table));
        // Stored rows are NULL in an added column.
        boolean nullsFit =
                !edited
                        || IntStream.range(0, table.rowType().getFieldCount())
                                .noneMatch(
                                        i ->
                                                edits.get(edits.size() - 1).adds(i)
                                                        && !table.rowType()
                                                                .getTypeAt(i)
                                                                .isNullable());
        boolean isClear = !edited || getsAllRows || !edits.get(edits.size() - 1).isAmbiguous();
        return sameKey && nullsFit && isClear
                ? Optional.of(new RowLayouts(lists, edits, table.rowType().getFieldCount()))
                : Optional.empty();
    }

    public static String columnsOf(TableShape table) {
        return table.rowType().getFields().stream()
                .map(
                        field ->
                                Token.quote(field.getName())
                                        + " "
                                        + field.getType().copy(true).asSerializableString())
                .collect(joining(", "));
    }

    static String keyOf(TableShape table) {
        return join(table.keyNames());
    }

    private static String join(List<String> names) {
        return String.join(", ", names);
    }

    public static RowType parse(String columns) {
        return (RowType)
                LogicalTypeParser.parse(
                        "ROW<" + columns + ">", Thread.currentThread().getContextClassLoader());
    }

    /** Converts rows across one edit of the columns. Empty if it cannot. */
    public static Optional<UnaryOperator<BinaryRowData>> conversion(RowType from, RowType to) {
        return ColumnEdit.between(from, to).map(edit -> edit::convert);
    }

    List<String> lists() {
        return lists;
    }

    /** Those of a table's columns that the newest edit has added. */
    List<String> addedTo(TableShape table) {
        return edits.isEmpty()
                ? List.of()
                : IntStream.range(0, arity)
                        .filter(edits.get(edits.size() - 1)::adds)
                        .mapToObj(table.rowType().getFieldNames()::get)
                        .toList();
    }

    /** The number of the layout in which rows are written now. */
    int current() {
        return edits.size();
    }

    /** A stored row, in today's columns. */
    BinaryRowData read(int layout, byte[] stored) {
        BinaryRowData row =
                BinaryRows.fromBytes(
                        stored, layout == current() ? arity : edits.get(layout).earlierArity());
        for (int i = layout; i < edits.size(); i++) {
            row = edits.get(i).convert(row);
        }
        return row;
    }
}
