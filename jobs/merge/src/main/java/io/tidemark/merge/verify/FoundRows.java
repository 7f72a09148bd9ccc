package io.tidemark.merge.verify;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.change.BinaryRows;
import io.tidemark.common.change.Change;
import io.tidemark.common.change.Origin;
import io.tidemark.common.codec.Bytes;
import io.tidemark.common.flink.KeyCursor;
import io.tidemark.common.reconcile.Reconciler;
import io.tidemark.common.reconcile.TableReplacement;
import io.tidemark.common.runtime.KeyedBytes;
import java.io.IOException;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Consumer;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarBinaryType;
import org.jspecify.annotations.Nullable;

/**
 * The rows that were read from a target. What a {@link TableReplacement} would do to them becomes a
 * {@link Finding}. The replacement's own rows have one column, which holds a {@link CountedRow}.
 */
final class FoundRows implements TableReplacement.Target, AutoCloseable {
    private final BinaryRows wrapped =
            new BinaryRows(RowType.of(new VarBinaryType(VarBinaryType.MAX_LENGTH)));
    private final Origin origin = Origin.computed();
    private final KeyedBytes rows;
    private final KeyCursor keys;
    private final RowTexts texts;
    private final TargetTolerances tolerances;
    private final Consumer<Finding> out;

    FoundRows(KeyedBytes rows, RowTexts texts, TargetTolerances tolerances, Consumer<Finding> out) {
        this.rows = rows;
        this.keys = rows.cursor();
        this.texts = texts;
        this.tolerances = tolerances;
        this.out = out;
    }

    /** Under a key only one row is due, so a second is extra at once. */
    void learn(Bytes key, List<@Nullable String> row, boolean keyed) throws IOException {
        byte[] earlier = rows.get(key);
        if (earlier == null) {
            rows.put(key, new CountedRow(row, 1).toBytes());
        } else if (keyed) {
            reportExtra(row, 1);
        } else {
            rows.put(key, new CountedRow(row, CountedRow.of(earlier).count() + 1).toBytes());
        }
    }

    /** A delete if the count is not positive. */
    Change changeTo(CountedRow due) {
        Change insert = fromBytes(due.toBytes());
        return due.count() > 0 ? insert : insert.withRows(insert.row(), null);
    }

    @Override
    public @Nullable Bytes nextKey() throws IOException {
        return keys.next();
    }

    @Override
    public OptionalLong digestAt(Bytes key) throws IOException {
        byte[] found = rows.get(key);
        return found == null ? OptionalLong.empty() : OptionalLong.of(Reconciler.digest(found));
    }

    @Override
    public long digestOf(BinaryRowData row) {
        return Reconciler.digest(row.getBinary(0));
    }

    @Override
    public void confirm(Bytes key, Change row) {
        report(Finding.EQUAL, CountedRow.of(toBytes(row)).count());
    }

    /** Texts that differ may still be the same value, as two floats are within their precision. */
    @Override
    public void write(Bytes key, Change change) throws IOException {
        CountedRow due = CountedRow.of(toBytes(change));
        byte[] stored = rows.get(key);
        long matched = 0;
        if (stored != null) {
            CountedRow found = CountedRow.of(stored);
            matched = Math.min(due.count(), found.count());
            report(
                    texts.compare(
                            due.cells(), found.cells(), () -> toleranceOf(due.cells(), false)),
                    matched);
            reportExtra(found.cells(), found.count() - matched);
        }
        for (long i = matched; i < due.count(); i++) {
            out.accept(texts.missing(due.cells(), toleranceOf(due.cells(), false)));
        }
    }

    @Override
    public void remove(Bytes key) throws IOException {
        CountedRow found = CountedRow.of(requireNonNull(rows.get(key)));
        reportExtra(found.cells(), found.count());
    }

    private void reportExtra(List<@Nullable String> row, long times) {
        for (long i = 0; i < times; i++) {
            out.accept(texts.extra(row, toleranceOf(row, true)));
        }
    }

    private void report(Finding finding, long times) {
        for (long i = 0; i < times; i++) {
            out.accept(finding);
        }
    }

    private TargetTolerances.Match toleranceOf(List<@Nullable String> row, boolean extra) {
        return extra && texts.keepsDeleted()
                ? TargetTolerances.KEPT
                : tolerances.at(texts.timeMsOf(row), extra);
    }

    @Override
    public byte[] toBytes(Change gathered) {
        return gathered.row().getBinary(0);
    }

    @Override
    public Change fromBytes(byte[] stored) {
        return Change.of(null, wrapped.copyOf(GenericRowData.of((Object) stored)), origin);
    }

    @Override
    public void close() {
        keys.close();
    }
}
