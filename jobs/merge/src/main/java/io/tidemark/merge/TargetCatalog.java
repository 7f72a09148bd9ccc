package io.tidemark.merge;

import static java.util.stream.Collectors.toSet;

import io.tidemark.common.connector.DatabaseCatalog;
import io.tidemark.common.connector.DeclaredTable;
import io.tidemark.merge.dialect.TargetDialects;
import io.tidemark.merge.options.MergeOptions;
import io.tidemark.merge.store.TargetDialect;
import io.tidemark.merge.table.OwnColumn;
import io.tidemark.merge.table.TargetColumn;
import io.tidemark.merge.table.TargetLayout;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The tables of a {@code merge} database, which can only be written. */
final class TargetCatalog implements DatabaseCatalog {
    @Override
    public Optional<Existing> findTarget(DeclaredTable table) {
        TargetDialect dialect = TargetDialects.of(MergeOptions.placeOf(table));
        try {
            return dialect.describe().map(TargetCatalog::existing);
        } catch (SQLException e) {
            throw dialect.target().database().refusal(e);
        }
    }

    private static Existing existing(TargetLayout layout) {
        // The key of a 'snapshot' table ends with a column that we fill.
        List<Set<String>> keys =
                layout.uniqueKeys().stream()
                        .map(
                                key ->
                                        key.stream()
                                                .filter(
                                                        column ->
                                                                !column.equals(
                                                                        OwnColumn.VALID_FROM
                                                                                .columnName()))
                                                .collect(toSet()))
                        .toList();
        return new Existing(
                layout.columns().stream()
                        .filter(column -> !column.computed())
                        .map(TargetColumn::name)
                        .toList(),
                keys,
                layout.comment().equals(TargetLayout.CREATED));
    }
}
