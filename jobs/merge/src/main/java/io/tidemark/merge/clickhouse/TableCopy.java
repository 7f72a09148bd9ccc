package io.tidemark.merge.clickhouse;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.jdbc.TableName;
import io.tidemark.common.runtime.ResourceNames;
import io.tidemark.merge.table.TargetColumn;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Alters what ClickHouse does not, such as a column of the sorting key. For that, a copy takes the
 * table's place. Until then the table is untouched, and a copy that is cut short begins again.
 */
record TableCopy(ClickHouseSession session, TypeNames types, TableName name) {
    /** In {@code engine_full}, with the quoted names skipped, since they may hold any word. */
    private static final Pattern ORDER =
            Pattern.compile(" ORDER BY (?:`(?:[^`\\\\]|\\\\.)*+`|.)*?(?= TTL | SETTINGS |$)");

    private static final String ALLOW_NULLABLE_KEY = "allow_nullable_key";

    private TableName copy() {
        return name.sibling(ResourceNames.of("copy", name.table()));
    }

    private TableName replaced() {
        return name.sibling(ResourceNames.of("replaced", name.table()));
    }

    /** Whether a copy would work as the table does, whatever its owner has made of it. */
    boolean isSafe(ClickHouseTable table, Set<String> columns) throws SQLException {
        Map<String, String> more = describeMore();
        return "0".equals(more.get("views"))
                && !DdlExpression.of(requireNonNull(more.get("engine_full"))).has("PRIMARY")
                && keyOf(table).stream().allMatch(column -> table.layout().find(column).isPresent())
                && table.expiry().stream()
                        .noneMatch(rule -> columns.stream().anyMatch(rule::reads));
    }

    /** No one else may be writing the table. */
    void allowNull(ClickHouseTable table, Set<String> columns) throws SQLException {
        alter(
                table,
                columns.stream()
                        .map(
                                column ->
                                        "MODIFY COLUMN %s %s"
                                                .formatted(
                                                        session.quote(column),
                                                        SortingKey.nullable(
                                                                table.layout()
                                                                        .find(column)
                                                                        .orElseThrow()
                                                                        .type())))
                        .toList(),
                Map.of());
    }

    /**
     * The same holds for this.
     *
     * @param newNames of the columns that the commands replace, by their old ones
     */
    void alter(ClickHouseTable table, List<String> commands, Map<String, String> newNames)
            throws SQLException {
        TableName shape = name.sibling(ResourceNames.of("shape", name.table()));
        session.drop(replaced());
        session.drop(copy());
        session.drop(shape);
        // By way of an unsorted table, the copy keeps whatever its owner has added.
        create(shape, name, "MergeTree() ORDER BY tuple()");
        for (String command : commands) {
            session.execute("ALTER TABLE " + session.name(shape) + " " + command);
        }
        ClickHouseTable altered = ClickHouseTable.describe(session, shape, types).orElseThrow();
        List<TargetColumn> key =
                keyOf(table).stream()
                        .map(
                                column ->
                                        altered.layout()
                                                .find(newNames.getOrDefault(column, column))
                                                .orElseThrow())
                        .toList();
        create(copy(), shape, engine(requireNonNull(describeMore().get("engine_full")), key));
        session.drop(shape);
        List<String> stored =
                table.layout().columns().stream()
                        .filter(column -> !column.computed())
                        .map(TargetColumn::name)
                        .toList();
        String original = session.name(name);
        String source = table.engine().equals(EngineFit.REPLACING) ? original + " FINAL" : original;
        session.execute(
                "INSERT INTO %s (%s) SELECT %s FROM %s"
                        .formatted(
                                session.name(copy()),
                                session.quoteAll(
                                        stored.stream()
                                                .map(
                                                        column ->
                                                                newNames.getOrDefault(
                                                                        column, column))
                                                .toList()),
                                session.quoteAll(stored),
                                source));
        session.execute(
                "RENAME TABLE %s TO %s, %s TO %1$s"
                        .formatted(original, session.name(replaced()), session.name(copy())));
        session.drop(replaced());
    }

    private static Set<String> keyOf(ClickHouseTable table) {
        return table.layout().uniqueKeys().get(0);
    }

    /** The views are the materialized ones that it feeds. */
    private Map<String, String> describeMore() throws SQLException {
        String query =
                "SELECT engine_full, length(dependencies_table) AS views FROM system.tables WHERE"
                        + " database = ? AND name = ?";
        return session.querySystem(query, requireNonNull(name.schema()), name.table()).get(0);
    }

    private String engine(String clause, List<TargetColumn> key) {
        List<String> names = key.stream().map(TargetColumn::name).toList();
        boolean nullable = key.stream().anyMatch(SortingKey::isNullable);
        String order =
                types.modern() || !nullable
                        ? session.quoteAll(names)
                        : SortingKey.comparable(names, key);
        String sorted =
                ORDER.matcher(clause)
                        .replaceFirst(Matcher.quoteReplacement(" ORDER BY (" + order + ")"));
        DdlExpression words = DdlExpression.of(clause);
        if (!types.modern() || !nullable || words.has(ALLOW_NULLABLE_KEY)) {
            return sorted;
        }
        return sorted + (words.has("SETTINGS") ? ", " : " SETTINGS ") + ALLOW_NULLABLE_KEY + " = 1";
    }

    /** Puts the copy in place, if the server has stopped between the two halves of the rename. */
    void finishRename() throws SQLException {
        if (!exists(name) && exists(replaced()) && exists(copy())) {
            session.execute("RENAME TABLE " + session.name(copy()) + " TO " + session.name(name));
            session.drop(replaced());
        }
    }

    private boolean exists(TableName table) throws SQLException {
        return ClickHouseTable.describe(session, table, types).isPresent();
    }

    private void create(TableName table, TableName like, String engine) throws SQLException {
        session.execute(
                "CREATE TABLE %s AS %s ENGINE = %s"
                        .formatted(session.name(table), session.name(like), engine));
    }
}
