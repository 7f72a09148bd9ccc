package io.tidemark.merge.clickhouse;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidemark.common.json.Json;
import io.tidemark.common.json.MalformedException;
import io.tidemark.common.postgres.TableName;
import io.tidemark.merge.store.Session;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** SQL and rows over HTTP. */
record ClickHouseSession(HttpClient http) implements Session {
    private static final byte[] NO_DATA = {};

    private static final int SYSTEM_ATTEMPTS = 20;

    /** UNKNOWN_TABLE, UNKNOWN_DATABASE and TABLE_IS_DROPPED. */
    private static final Set<Integer> TABLE_GONE = Set.of(60, 81, 218);

    /** A quoted name, or a place for a value. */
    private static final Pattern PLACE = Pattern.compile("`(?:[^`\\\\]|\\\\.)*+`|\\?");

    @Override
    public void execute(String sql, Object... values) throws SQLException {
        http.send(bind(sql, values), NO_DATA);
    }

    @Override
    public List<List<@Nullable String>> query(String sql, Object... values) throws SQLException {
        List<List<@Nullable String>> rows = new ArrayList<>();
        try {
            for (JsonNode row :
                    Json.parse(http.send(bind(sql, values) + " FORMAT JSONCompact", NO_DATA))
                            .path("data")) {
                List<@Nullable String> cells = new ArrayList<>();
                row.forEach(cell -> cells.add(cell.isNull() ? null : cell.asText()));
                rows.add(cells);
            }
        } catch (MalformedException e) {
            throw new SQLException("the answer is not ClickHouse's", "08006", e);
        }
        return rows;
    }

    /** Reads a system table. An old server fails that if any other table is dropped meanwhile. */
    List<List<@Nullable String>> querySystem(String sql, Object... values) throws SQLException {
        for (int attempt = 1; ; attempt++) {
            try {
                return query(sql, values);
            } catch (SQLException e) {
                if (attempt == SYSTEM_ATTEMPTS || !TABLE_GONE.contains(e.getErrorCode())) {
                    throw e;
                }
            }
        }
    }

    /** The query's columns must have exactly these types. */
    List<List<@Nullable Object>> read(String sql, List<ValueType> types) throws SQLException {
        ByteBuffer in =
                ByteBuffer.wrap(http.send(sql + " FORMAT RowBinary", NO_DATA))
                        .order(ByteOrder.LITTLE_ENDIAN);
        List<List<@Nullable Object>> rows = new ArrayList<>();
        while (in.hasRemaining()) {
            List<@Nullable Object> row = new ArrayList<>(types.size());
            types.forEach(type -> row.add(type.read(in)));
            rows.add(row);
        }
        return rows;
    }

    void insert(
            TableName table,
            List<String> columns,
            List<ValueType> types,
            Collection<List<@Nullable Object>> rows)
            throws SQLException {
        if (rows.isEmpty()) {
            return;
        }
        RowBinary out = new RowBinary();
        for (List<@Nullable Object> row : rows) {
            for (int i = 0; i < types.size(); i++) {
                types.get(i).write(row.get(i), out);
            }
        }
        http.send(
                "INSERT INTO " + name(table) + " (" + quoteAll(columns) + ") FORMAT RowBinary\n",
                out.toArray());
    }

    @Override
    public void delete(TableName table, String condition, Object... values) throws SQLException {
        mutate(table, "DELETE", condition, values);
    }

    /** A mutation rewrites each part that holds such a row, and none is started in vain. */
    void mutate(TableName table, String command, String condition, Object... values)
            throws SQLException {
        if (number("SELECT count() FROM " + name(table) + " WHERE " + condition, values) > 0) {
            execute("ALTER TABLE " + name(table) + " " + command + " WHERE " + condition, values);
            awaitMutations(table);
        }
    }

    void awaitMutations(TableName table) throws SQLException {
        while (!querySystem(
                        "SELECT 1 FROM system.mutations WHERE database = ? AND table = ? AND NOT"
                                + " is_done",
                        requireNonNull(table.schema()),
                        table.table())
                .isEmpty()) {
            HttpClient.pause();
        }
    }

    @Override
    public String quote(String identifier) {
        return '`' + identifier.replace("\\", "\\\\").replace("`", "\\`") + '`';
    }

    String quoteAll(List<String> identifiers) {
        return identifiers.stream().map(this::quote).collect(joining(", "));
    }

    @Override
    public String ago(Duration time) {
        return "(now() - " + time.toSeconds() + ")";
    }

    private static String bind(String sql, Object... values) {
        if (values.length == 0) {
            return sql;
        }
        Iterator<Object> next = List.of(values).iterator();
        return PLACE.matcher(sql)
                .replaceAll(
                        found ->
                                Matcher.quoteReplacement(
                                        found.group().equals("?")
                                                ? literal(next.next())
                                                : found.group()));
    }

    static String literal(Object value) {
        return value instanceof Number
                ? value.toString()
                : "'"
                        + value.toString()
                                .replace("\\", "\\\\")
                                .replace("'", "\\'")
                                .replace("\0", "\\0")
                        + "'";
    }
}
