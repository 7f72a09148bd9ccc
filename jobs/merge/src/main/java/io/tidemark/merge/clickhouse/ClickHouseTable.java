package io.tidemark.merge.clickhouse;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.postgres.TableName;
import io.tidemark.merge.table.Column;
import io.tidemark.merge.table.Family;
import io.tidemark.merge.table.Layout;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A table that exists, as the system tables describe it.
 *
 * @param engineArguments such as the version column of a ReplacingMergeTree
 * @param partitionColumns those that its partition key reads
 */
record ClickHouseTable(
        Layout layout, String engine, List<String> engineArguments, Set<String> partitionColumns) {
    private static final String QUOTED = "`(?:[^`\\\\]|\\\\.)*+`";
    private static final Pattern ARGUMENTS =
            Pattern.compile("\\w+\\(((?:" + QUOTED + "|[^`)])*+)\\)");
    private static final Pattern NAME = Pattern.compile(QUOTED + "|[^`, ]+");

    private static final Pattern DIGITS =
            Pattern.compile(
                    "(?:\\w+\\()*(?:(?:DateTime64\\(|Decimal\\(\\d+, ?)(\\d+)|DateTime\\b)");

    static Optional<ClickHouseTable> describe(
            ClickHouseSession session, TableName name, TypeNames types) throws SQLException {
        Object[] values = {requireNonNull(name.schema()), name.table()};
        List<List<@Nullable String>> tables =
                session.querySystem(
                        "SELECT engine, engine_full, sorting_key FROM system.tables WHERE database"
                                + " = ? AND name = ?",
                        values);
        if (tables.isEmpty()) {
            return Optional.empty();
        }
        List<Column> columns = new ArrayList<>();
        Set<String> partitionColumns = new HashSet<>();
        String comment = "";
        for (List<@Nullable String> row :
                session.querySystem(
                        "SELECT name, type, is_in_partition_key, comment, default_kind FROM"
                                + " system.columns WHERE database = ? AND table = ?",
                        values)) {
            String column = requireNonNull(row.get(0));
            String type = requireNonNull(row.get(1));
            columns.add(
                    new Column(
                            column,
                            type,
                            types.find(type).map(TypeNames.Known::family).orElse(Family.OTHER),
                            false,
                            Set.of("MATERIALIZED", "ALIAS").contains(requireNonNull(row.get(4))),
                            digitsOf(type),
                            type.matches("(Nullable\\()?(String|DateTime64\\(6\\b).*")));
            if ("1".equals(row.get(2))) {
                partitionColumns.add(column);
            }
            // Old servers have no comments on tables, so ours is on the first column.
            comment = columns.size() == 1 ? requireNonNull(row.get(3)) : comment;
        }
        List<@Nullable String> table = tables.get(0);
        Matcher arguments = ARGUMENTS.matcher(requireNonNull(table.get(1)));
        return Optional.of(
                new ClickHouseTable(
                        new Layout(
                                name,
                                columns,
                                List.of(Set.copyOf(names(requireNonNull(table.get(2))))),
                                comment),
                        requireNonNull(table.get(0)),
                        arguments.lookingAt() ? names(arguments.group(1)) : List.of(),
                        partitionColumns));
    }

    private static int digitsOf(String type) {
        Matcher digits = DIGITS.matcher(type);
        if (digits.lookingAt()) {
            return digits.group(1) == null ? 0 : Integer.parseInt(digits.group(1));
        }
        return type.matches("(\\w+\\()*Date(32)?\\)*") ? Column.NO_TIME : Column.ALL_DIGITS;
    }

    /** An expression gives pieces that name no column. */
    private static List<String> names(String list) {
        return NAME.matcher(list)
                .results()
                .map(MatchResult::group)
                .map(
                        name ->
                                name.startsWith("`")
                                        ? name.substring(1, name.length() - 1)
                                                .replaceAll("\\\\(.)", "$1")
                                        : name)
                .toList();
    }
}
