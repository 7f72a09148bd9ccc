package io.tidemark.ingest.cdc.mysql;

import com.github.shyiko.mysql.binlog.event.UpdateRowsEventData;
import io.tidemark.ingest.cdc.LogNote;
import io.tidemark.ingest.mysql.Cascades;
import io.tidemark.ingest.table.TableRef;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Asks for a scan of each table that a delete or an update of another may cascade into. */
final class CascadeWatch {
    private record Cascade(TableRef child, Cascades.ForeignKey key) {}

    private final Supplier<Map<TableRef, Cascades>> reviewed;
    private final Consumer<LogNote> notes;
    private final Map<TableRef, List<Cascade>> byParent = new HashMap<>();
    private Map<TableRef, Cascades> byChild = Map.of();

    /** {@code reviewed} gives another map whenever a review has found other keys. */
    CascadeWatch(Supplier<Map<TableRef, Cascades>> reviewed, Consumer<LogNote> notes) {
        this.reviewed = reviewed;
        this.notes = notes;
    }

    void deleted(TableRef parent) {
        note(parent, Cascades.ForeignKey::onDelete);
    }

    /** Most updates leave the column alone that a key refers to. */
    void updated(TableRef parent, UpdateRowsEventData rows) {
        note(parent, key -> key.onUpdate() && (key.column() < 0 || changes(rows, key.column())));
    }

    private static boolean changes(UpdateRowsEventData rows, int column) {
        BitSet before = rows.getIncludedColumnsBeforeUpdate();
        BitSet after = rows.getIncludedColumns();
        if (!before.get(column) || !after.get(column)) {
            return after.get(column);
        }
        int old = before.get(0, column).cardinality();
        int now = after.get(0, column).cardinality();
        return rows.getRows().stream()
                .anyMatch(row -> !Objects.deepEquals(row.getKey()[old], row.getValue()[now]));
    }

    @SuppressWarnings("ReferenceEquality") // Comparing the maps for each event would cost more.
    private void note(TableRef parent, Predicate<Cascades.ForeignKey> fires) {
        Map<TableRef, Cascades> now = reviewed.get();
        if (now != byChild) {
            byChild = now;
            byParent.clear();
        }
        for (Cascade cascade : byParent.computeIfAbsent(parent, this::from)) {
            if (fires.test(cascade.key)) {
                notes.accept(
                        new LogNote.Unlogged(
                                cascade.child,
                                "a change of " + parent + " may have cascaded into it",
                                false));
            }
        }
    }

    private List<Cascade> from(TableRef parent) {
        return byChild.entrySet().stream()
                .flatMap(
                        child ->
                                child.getValue().from(parent).stream()
                                        .map(key -> new Cascade(child.getKey(), key)))
                .toList();
    }
}
