package io.tidemark.ingest.mirror;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.jdbc.Sql;
import io.tidemark.common.mirror.MirrorColumn;
import io.tidemark.ingest.table.ExactColumn;
import io.tidemark.ingest.table.TrackedTable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * What the log's DDL has said of a table's columns since their last definition. MySQL's catalog
 * cannot tell a rename from a column that was dropped and another that was added.
 */
public final class ColumnHints {
    /** By the columns' ids. The name of one that was dropped is empty. */
    private final Map<Integer, String> names = new HashMap<>();

    /**
     * Takes one statement.
     *
     * @param newNames by the old ones, and empty for a column that it drops
     */
    public void note(TrackedTable known, Map<String, String> newNames, long offset) {
        for (MirrorColumn column : known.table().sourceColumns()) {
            if (offset >= known.traceOf(column).since()) {
                Sql.findColumn(nameOf(column), newNames.keySet())
                        .ifPresent(
                                old -> names.put(column.id(), requireNonNull(newNames.get(old))));
            }
        }
    }

    String nameOf(MirrorColumn column) {
        return names.getOrDefault(column.id(), column.name());
    }

    /**
     * Whether the catalog has lost a column and gained one, by statements that are yet to be read.
     */
    public boolean lag(TrackedTable known, List<ExactColumn> now) {
        List<String> expected =
                known.table().sourceColumns().stream()
                        .map(this::nameOf)
                        .filter(name -> !name.isEmpty())
                        .toList();
        List<String> found = now.stream().map(ExactColumn::name).toList();
        return now.get(0).locator().isEmpty()
                && !found.containsAll(expected)
                && !expected.containsAll(found);
    }

    public void clear() {
        names.clear();
    }
}
