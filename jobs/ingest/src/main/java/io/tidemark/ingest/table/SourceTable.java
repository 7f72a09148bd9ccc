package io.tidemark.ingest.table;

import io.tidemark.common.jdbc.Sql;
import java.util.List;
import java.util.Optional;

/**
 * A table that has passed the {@link TableChecks}.
 *
 * @param all every column that it has
 * @param declared the script's columns, in the script's order
 * @param key its primary key, in the order of its index
 */
public record SourceTable(
        TableRef ref, List<SourceColumn> all, List<SourceColumn> declared, List<SourceColumn> key) {
    /** The column that a script's name means: the same, or else the same in another letter case. */
    public Optional<SourceColumn> column(String name) {
        return Sql.findColumn(name, names(all))
                .flatMap(
                        found ->
                                all.stream()
                                        .filter(column -> column.name().equals(found))
                                        .findFirst());
    }

    /** Whether queries that were built for one of the two still fit the other. */
    public boolean hasColumnsOf(SourceTable other) {
        return describe(all).equals(describe(other.all));
    }

    private static List<String> describe(List<SourceColumn> columns) {
        return columns.stream().map(column -> column.name() + " " + column.sqlType()).toList();
    }

    public static List<String> names(List<SourceColumn> columns) {
        return columns.stream().map(SourceColumn::name).toList();
    }
}
