package io.tidemark.merge.clickhouse;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidemark.common.format.Json;
import io.tidemark.common.format.MalformedException;
import io.tidemark.common.jdbc.TableName;
import io.tidemark.merge.store.TargetSession;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * SQL and rows over HTTP. A server may report an error after it has sent the status of a success,
 * so each answer must also have the form that its statement asked for.
 */
record ClickHouseSession(HttpClient http) implements TargetSession {
    private static final byte[] NO_DATA = {};

    private static final int SYSTEM_ATTEMPTS = 200;

    /** UNKNOWN_TABLE, UNKNOWN_DATABASE, FILE_DOESNT_EXIST (its definition) and TABLE_IS_DROPPED. */
    private static final Set<Integer> TABLE_GONE = Set.of(60, 81, 107, 218);

    /** A quoted name, or a place for a value. */
    private static final Pattern PLACE = Pattern.compile("`(?:[^`\\\\]|\\\\.)*+`|\\?");

    @Override
    public void execute(String sql, Object... values) throws SQLException {
        run(bind(sql, values), NO_DATA);
    }

    void run(String sql, byte[] data) throws SQLException {
        String answer = new String(http.send(sql, data), UTF_8);
        if (!answer.isBlank()) {
            throw http.unexpected(answer);
        }
    }

    @Override
    public List<List<@Nullable String>> query(String sql, Object... values) throws SQLException {
        List<List<@Nullable String>> rows = new ArrayList<>();
        for (JsonNode row : ask(sql, values).path("data")) {
            List<@Nullable String> cells = new ArrayList<>();
            row.forEach(cell -> cells.add(cell.isNull() ? null : cell.asText()));
            rows.add(cells);
        }
        return rows;
    }

    private JsonNode ask(String sql, Object... values) throws SQLException {
        byte[] bytes = http.send(bind(sql, values) + " FORMAT JSONCompact", NO_DATA);
        try {
            JsonNode answer = Json.parse(bytes);
            if (answer.has("exception") || !answer.has("data")) {
                throw http.unexpected(answer.path("exception").asText());
            }
            return answer;
        } catch (MalformedException e) {
            throw http.unexpected(new String(bytes, UTF_8));
        }
    }

    /** Reads a system table, and gives each row's values by the names of their columns. */
    List<Map<String, String>> querySystem(String sql, Object... values) throws SQLException {
        JsonNode answer = askAgainIfATableGoes(sql, values);
        List<String> names = answer.path("meta").findValuesAsText("name");
        List<Map<String, String>> rows = new ArrayList<>();
        for (JsonNode row : answer.path("data")) {
            Map<String, String> cells = new HashMap<>();
            for (int i = 0; i < names.size(); i++) {
                cells.put(names.get(i), row.path(i).asText());
            }
            rows.add(cells);
        }
        return rows;
    }

    /** An old server fails to read a system table if any other table is dropped meanwhile. */
    private JsonNode askAgainIfATableGoes(String sql, Object... values) throws SQLException {
        for (int attempt = 1; ; attempt++) {
            try {
                return ask(sql, values);
            } catch (SQLException e) {
                if (attempt == SYSTEM_ATTEMPTS || !TABLE_GONE.contains(e.getErrorCode())) {
                    throw e;
                }
            }
        }
    }

    /** Runs what follows a {@code SELECT}. Its columns must have exactly these types. */
    List<List<@Nullable Object>> read(String selection, List<ValueType> types) throws SQLException {
        // Each row begins with a zero, which the text of an error does not.
        byte[] answer =
                http.send("SELECT 0 AS tidemark_row, " + selection + " FORMAT RowBinary", NO_DATA);
        ByteBuffer in = ByteBuffer.wrap(answer).order(ByteOrder.LITTLE_ENDIAN);
        List<List<@Nullable Object>> rows = new ArrayList<>();
        while (in.hasRemaining()) {
            int start = in.position();
            try {
                if (in.get() == 0) {
                    List<@Nullable Object> row = new ArrayList<>(types.size());
                    types.forEach(type -> row.add(type.read(in)));
                    rows.add(row);
                    continue;
                }
            } catch (BufferUnderflowException cutShort) {
                // As for a row without its zero.
            }
            throw http.unexpected(new String(answer, start, answer.length - start, UTF_8));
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
        byte[] data = out.toArray();
        String statement = insertInto(name(table), quoteAll(columns));
        if (HttpExchange.leavesAtOnce(statement.getBytes(UTF_8).length + data.length)) {
            run(statement, data);
        } else {
            new Inbox(this).insert(table, quoteAll(columns), data);
        }
    }

    static String insertInto(String table, String columns) {
        return "INSERT INTO " + table + " (" + columns + ") FORMAT RowBinary\n";
    }

    @Override
    public void delete(TableName table, String condition, Object... values) throws SQLException {
        mutate(table, "DELETE", condition, values);
    }

    /**
     * A mutation rewrites each part that holds such a row, and none is started in vain. No row may
     * meet the condition afterwards.
     */
    void mutate(TableName table, String command, String condition, Object... values)
            throws SQLException {
        String count = "SELECT count() FROM " + name(table) + " WHERE " + condition;
        if (number(count, values) > 0) {
            execute("ALTER TABLE " + name(table) + " " + command + " WHERE " + condition, values);
            new Mutations(this, table).await();
            if (number(count, values) > 0) {
                throw new SQLException(
                        "a mutation of table %s has left rows unchanged, as one does that is killed"
                                .formatted(table));
            }
        }
    }

    @Override
    public String quote(String identifier) {
        return quoted(identifier);
    }

    static String quoted(String identifier) {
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
        UnaryOperator<String> bound = token -> token.equals("?") ? literal(next.next()) : token;
        return PLACE.matcher(sql)
                .replaceAll(found -> Matcher.quoteReplacement(bound.apply(found.group())));
    }

    static String literal(Object value) {
        String text = value.toString();
        return value instanceof Number
                ? text
                : "'" + text.replace("\\", "\\\\").replace("'", "\\'").replace("\0", "\\0") + "'";
    }
}
