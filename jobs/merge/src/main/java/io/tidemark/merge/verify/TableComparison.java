package io.tidemark.merge.verify;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidemark.common.codec.Bytes;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.merge.store.TargetContents;
import io.tidemark.merge.store.TargetDialect;
import io.tidemark.merge.table.AppendUpdates;
import io.tidemark.merge.table.MergeTarget;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.flink.api.common.state.MapState;
import org.jspecify.annotations.Nullable;

/** Compares the rows that one table of a mirror should have with those that it has. */
public final class TableComparison {
    private final MergeTarget target;
    private final Supplier<MapState<Bytes, byte[]>> due;
    private final Consumer<Finding> out;
    private final RowTexts texts;

    /** Null if the table is missing, or lacks a column. Then so is each of its rows. */
    private final @Nullable TargetContents contents;

    /** Takes a map of its own, under the key that the supplier makes the current one. */
    public TableComparison(
            TargetDialect dialect, Supplier<MapState<Bytes, byte[]>> due, Consumer<Finding> out)
            throws SQLException {
        this.target = dialect.target();
        this.due = due;
        this.out = out;
        this.contents = contentsOf(dialect);
        this.texts =
                contents == null
                        ? RowTexts.exact(target)
                        : new RowTexts(target, contents.columns(), Set.of());
    }

    private static @Nullable TargetContents contentsOf(TargetDialect dialect) throws SQLException {
        try {
            return dialect.contents();
        } catch (NonRecoverableException missing) {
            return null;
        }
    }

    public void expect(List<@Nullable String> cells) throws Exception {
        List<@Nullable String> row = texts.spell(cells);
        byte[] earlier = target.shape().hasKey() ? null : due.get().get(keyOf(row));
        due.get()
                .put(
                        keyOf(row),
                        new CountedRow(
                                        row,
                                        earlier == null ? 1 : CountedRow.of(earlier).count() + 1)
                                .toBytes());
    }

    private Bytes keyOf(List<@Nullable String> row) {
        return new Bytes(texts.keyOf(row).getBytes(UTF_8));
    }

    /** Called once, when all due rows have come. */
    public void compare() throws Exception {
        out.accept(Finding.NO_ROW);
        boolean isLog = target.updates() != AppendUpdates.REFUSE;
        if (contents != null && !isLog) {
            contents.forEach(
                    cells -> {
                        try {
                            meet(texts.spell(cells));
                        } catch (Exception e) {
                            throw new IOException(e);
                        }
                    });
        }
        for (byte[] stored : due.get().values()) {
            CountedRow missing = CountedRow.of(stored);
            for (long left = missing.count(); left > 0; left--) {
                out.accept(
                        texts.missing(
                                missing.cells(),
                                isLog && contents != null
                                        ? new TargetTolerances.Match(TargetTolerances.LOG, "")
                                        : TargetTolerances.NONE));
            }
        }
    }

    private void meet(List<@Nullable String> found) throws Exception {
        Bytes key = keyOf(found);
        byte[] stored = due.get().get(key);
        if (stored == null) {
            out.accept(
                    texts.extra(
                            found,
                            texts.keepsDeleted() ? TargetTolerances.KEPT : TargetTolerances.NONE));
            return;
        }
        CountedRow wanted = CountedRow.of(stored);
        out.accept(texts.compare(wanted.cells(), found, () -> TargetTolerances.NONE));
        if (wanted.count() > 1) {
            due.get().put(key, new CountedRow(wanted.cells(), wanted.count() - 1).toBytes());
        } else {
            due.get().remove(key);
        }
    }
}
