package io.tidemark.merge.clickhouse;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.tidemark.common.jdbc.TableName;
import io.tidemark.merge.table.TargetColumn;
import io.tidemark.merge.table.TargetLayout;
import io.tidemark.merge.table.TypeFamily;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A table that exists, as the system tables describe it.
 *
 * @param engineArguments such as the version column of a ReplacingMergeTree
 * @param partitionColumns those that its partition key reads
 * @param ephemeralColumns those that take a value, and do not store it
 * @param expiry the rules of its TTL that remove rows
 * @param constrained whether it has a {@code CHECK}
 */
record ClickHouseTable(
        TargetLayout layout,
        String engine,
        List<String> engineArguments,
        Set<String> partitionColumns,
        Set<String> ephemeralColumns,
        List<DdlExpression> expiry,
        boolean constrained) {
    private static final Pattern DIGITS =
            Pattern.compile(
                    "(?:\\w+\\()*(?:(?:DateTime64\\(|Decimal\\(\\d+, ?)(\\d+)|DateTime\\b)");

    static Optional<ClickHouseTable> describe(
            ClickHouseSession session, TableName name, TypeNames types) throws SQLException {
        Object[] values = {requireNonNull(name.schema()), name.table()};
        List<Map<String, String>> tables =
                session.querySystem(
                        "SELECT engine, engine_full, sorting_key, create_table_query FROM"
                                + " system.tables WHERE database = ? AND name = ?",
                        values);
        if (tables.isEmpty()) {
            return Optional.empty();
        }
        List<Map<String, String>> columns =
                session.querySystem(
                        "SELECT name, type, is_in_partition_key, comment, default_kind FROM"
                                + " system.columns WHERE database = ? AND table = ?",
                        values);
        Map<String, String> table = tables.get(0);
        DdlExpression engine = DdlExpression.of(cell(table, "engine_full"));
        List<TargetColumn> typed = columns.stream().map(column -> columnOf(column, types)).toList();
        Set<String> key = SortingKey.columnsOf(DdlExpression.of(cell(table, "sorting_key")));
        // Old servers have no comments on tables.
        String comment = columns.isEmpty() ? "" : cell(columns.get(0), "comment");
        DdlExpression definition = DdlExpression.of(cell(table, "create_table_query"));
        return Optional.of(
                new ClickHouseTable(
                        new TargetLayout(name, typed, List.of(key), comment),
                        cell(table, "engine"),
                        engine.arguments().stream().map(DdlExpression::name).toList(),
                        namesWith(columns, "is_in_partition_key", "1"),
                        namesWith(columns, "default_kind", "EPHEMERAL"),
                        engine.after("TTL").before("SETTINGS").items().stream()
                                .filter(rule -> !rule.has("TO") && !rule.has("RECOMPRESS"))
                                .toList(),
                        definition.tokens().contains("CHECK")));
    }

    /** Stands for the tables of a mirror. */
    static ClickHouseTable none(TableName mirror) {
        return new ClickHouseTable(
                TargetLayout.none(mirror), "", List.of(), Set.of(), Set.of(), List.of(), false);
    }

    /** Whether it takes and keeps a row whatever its values, as the marker of a delete needs. */
    boolean keepsAnyRow() {
        return expiry.isEmpty() && !constrained;
    }

    private static String cell(Map<String, String> row, String name) {
        return requireNonNull(row.get(name));
    }

    private static Set<String> namesWith(
            List<Map<String, String>> columns, String property, String value) {
        return columns.stream()
                .filter(column -> value.equals(column.get(property)))
                .map(column -> cell(column, "name"))
                .collect(toSet());
    }

    private static TargetColumn columnOf(Map<String, String> column, TypeNames types) {
        String type = cell(column, "type");
        return new TargetColumn(
                cell(column, "name"),
                type,
                types.find(type).map(TypeNames.Known::family).orElse(TypeFamily.OTHER),
                false,
                Set.of("MATERIALIZED", "ALIAS", "EPHEMERAL").contains(cell(column, "default_kind")),
                digitsOf(type),
                type.matches("(Nullable\\()?(String|DateTime64\\(6\\b).*"));
    }

    private static int digitsOf(String type) {
        Matcher digits = DIGITS.matcher(type);
        if (digits.lookingAt()) {
            return digits.group(1) == null ? 0 : Integer.parseInt(digits.group(1));
        }
        return type.matches("(\\w+\\()*Date(32)?\\)*")
                ? TargetColumn.NO_TIME
                : TargetColumn.ALL_DIGITS;
    }
}
