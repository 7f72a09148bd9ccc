package io.tidemark.common.normalize;

import io.tidemark.common.change.BinaryRows;
import io.tidemark.common.change.Change;
import io.tidemark.common.change.RowCodec;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * The rules of {@code version-column}. Versions 3, 1 and 2 of a row leave version 3. A delete wins
 * at an equal version, and one without a version takes the row's. NULL is the lowest version.
 */
public final class RowVersions {
    private final int column;
    private final RowCodec codec;
    private final List<RowData.FieldGetter> getters;
    private final BinaryRows rows;

    public RowVersions(RowType rowType, int column) {
        this.column = column;
        this.codec = new RowCodec(rowType, List.of(column));
        this.getters =
                IntStream.range(0, rowType.getFieldCount())
                        .mapToObj(
                                i -> RowData.createFieldGetter(rowType.getTypeAt(i).copy(true), i))
                        .toList();
        this.rows = new BinaryRows(rowType);
    }

    /**
     * Folds the next change of a key into the last: an insert, a tombstone as a delete, or null.
     */
    public @Nullable Change standing(@Nullable Change before, Change next) {
        IndexEntry held =
                before == null ? null : new IndexEntry(before.row(), before.after() == null);
        if (held != null && isOutdated(next, held)) {
            return before;
        } else if (next.after() != null) {
            return next.withRows(null, next.after());
        }
        IndexEntry left = tombstone(next.row(), held);
        return left == null ? null : next.withRows(left.row(), null);
    }

    /** Whether a change comes too late for the row or the tombstone that is held. */
    boolean isOutdated(Change change, IndexEntry held) {
        boolean delete = change.after() == null;
        if (held.row().isNullAt(column) || (delete && change.row().isNullAt(column))) {
            return false;
        }
        int order =
                Arrays.compareUnsigned(
                        codec.encode(change.row()).array(), codec.encode(held.row()).array());
        return order < 0 || (order == 0 && held.deleted() && !delete);
    }

    /**
     * What a delete leaves, or null if no version is known. It keeps the other columns of the held
     * row, whose time says when the tombstone may be freed.
     */
    @Nullable IndexEntry tombstone(BinaryRowData deleted, @Nullable IndexEntry held) {
        GenericRowData row = new GenericRowData(getters.size());
        for (int i = 0; i < getters.size(); i++) {
            RowData from =
                    held == null || (i == column && !deleted.isNullAt(column))
                            ? deleted
                            : held.row();
            row.setField(i, getters.get(i).getFieldOrNull(from));
        }
        return row.isNullAt(column) ? null : new IndexEntry(rows.copyOf(row), true);
    }
}
