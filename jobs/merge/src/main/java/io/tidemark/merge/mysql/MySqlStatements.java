package io.tidemark.merge.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.tidemark.common.jdbc.Sql;
import io.tidemark.common.jdbc.TableName;
import io.tidemark.merge.jdbc.DialectStatements;
import io.tidemark.merge.store.StagedChange;
import io.tidemark.merge.table.ColumnMapping;
import io.tidemark.merge.table.MergeTarget;
import io.tidemark.merge.table.TypeFamily;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The merge in MySQL's SQL. The stage is loaded by inserts of many rows, since {@code LOAD DATA
 * LOCAL} is off by default.
 */
public record MySqlStatements() implements DialectStatements {
    /**
     * The SQLSTATE classes of a fault in a row: a value cut short, data, constraint, and a
     * trigger's SIGNAL.
     */
    private static final Pattern ROW_FAULT = Pattern.compile("(01|22|23|45)...");

    /**
     * Row faults outside those classes: row size, characters, values, partitions, CHECK and casts.
     */
    private static final Set<Integer> ROW_ERRORS =
            Set.of(1118, 1300, 1366, 1411, 1525, 1526, 3140, 3157, 3819, 3854, 3988, 3989);

    private static final Pattern TEXT_TYPE =
            Pattern.compile(
                    "(?s)(?:(?:var)?char\\((\\d+)\\)|.*) (CHARACTER SET \\w+) (COLLATE \\w+)");
    private static final int SHOWN_CHARS = 1_000;

    @Override
    public void load(
            Connection connection,
            TableName stage,
            String columns,
            String attempt,
            List<StagedChange> changes,
            MergeTarget target)
            throws SQLException {
        int packetBytes =
                Sql.first(connection, "SELECT @@max_allowed_packet", row -> row.getInt(1))
                        .orElseThrow();
        int width = StagedChange.COLUMNS.size() + target.columns().size();
        String places = String.join(", ", Collections.nCopies(width, "?"));
        String sql = "INSERT INTO " + stage.sql() + " (" + columns + ") VALUES (" + places + ")";
        try (PreparedStatement insert = connection.prepareStatement(sql)) {
            for (StagedChange change : changes) {
                int place = 1;
                for (Object value : refusedIfAbove(packetBytes, change).values(attempt)) {
                    insert.setObject(place++, value);
                }
                insert.addBatch();
            }
            insert.executeBatch();
        }
    }

    /** Escapes may double a row's bytes, and so may its JSON among the rejects. */
    private static StagedChange refusedIfAbove(int packetBytes, StagedChange change) {
        long bytes = 0;
        for (String cell : change.cells()) {
            if (cell != null) {
                bytes +=
                        cell.length() < SHOWN_CHARS
                                ? 3L * cell.length()
                                : cell.getBytes(UTF_8).length;
            }
        }
        if (bytes <= packetBytes / 4) {
            return change;
        }
        List<@Nullable String> cut = new ArrayList<>();
        for (String cell : change.cells()) {
            cut.add(cell == null ? null : cell.substring(0, Math.min(cell.length(), SHOWN_CHARS)));
        }
        return new StagedChange(
                change.sequence(),
                change.deleted(),
                change.processMs(),
                change.commitMs(),
                change.operation(),
                "the row has "
                        + bytes
                        + " bytes, and is cut short here. Raise MySQL's max_allowed_packet to four"
                        + " times that",
                cut);
    }

    @Override
    public String raiseEpoch(TableName writers) {
        return "INSERT INTO "
                + writers.sql()
                + " VALUES (?, ?, 1) ON DUPLICATE KEY UPDATE epoch = epoch + 1";
    }

    /** A frozen committer must not hold its successor's locks for ever. */
    @Override
    public List<String> beforeCommit() {
        return List.of("SET wait_timeout = 60");
    }

    @Override
    public List<String> afterCommit() {
        return List.of("SET wait_timeout = DEFAULT");
    }

    @Override
    public String value(String text, ColumnMapping.Copy copy) {
        TypeFamily family = copy.column().family();
        return switch (copy.field().getType().getTypeRoot()) {
            case BINARY, VARBINARY -> "from_base64(" + text + ")";
            case BOOLEAN -> family == TypeFamily.NUMBER ? "(" + text + " = 'true')" : text;
            case TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
                    family == TypeFamily.TIME ? "trim(TRAILING 'Z' FROM " + text + ")" : text;
            // A bit column would take the characters of a text.
            default ->
                    copy.column().type().startsWith("bit")
                            ? "CAST(" + text + " AS UNSIGNED)"
                            : text;
        };
    }

    /** Text and a number would be compared as doubles, and two collations not at all. */
    @Override
    public String comparable(String text, ColumnMapping.Copy copy) {
        String value = value(text, copy);
        String type = copy.column().type();
        Matcher string = TEXT_TYPE.matcher(type);
        if (string.matches()) {
            return "CAST(%s AS CHAR%s %s) %s"
                    .formatted(
                            value,
                            string.group(1) == null ? "" : "(" + string.group(1) + ")",
                            string.group(2),
                            string.group(3));
        }
        String bare = type.split(" ", 2)[0];
        String castType =
                switch (bare.split("\\(", 2)[0]) {
                    case "tinyint", "smallint", "mediumint", "int", "bigint", "year", "bit" ->
                            "DECIMAL(20)";
                    case "timestamp" -> bare.replace("timestamp", "datetime");
                    case "float" -> "FLOAT";
                    case "double" -> "DOUBLE";
                    case "decimal", "date", "datetime", "time", "binary" -> bare;

                    default -> "BINARY";
                };
        return "CAST(" + value + " AS " + castType + ")";
    }

    @Override
    public String now() {
        return "now(6)";
    }

    @Override
    public String fromMicros(String micros) {
        return "timestampadd(MICROSECOND, " + micros + ", timestamp '1970-01-01 00:00:00.000000')";
    }

    @Override
    public String toMicros(String time) {
        return "timestampdiff(MICROSECOND, '1970-01-01', " + time + ")";
    }

    @Override
    public String lookUp(TableName stage, String condition) {
        return "STRAIGHT_JOIN " + stage.sql() + " s ON " + condition;
    }

    @Override
    public Optional<String> lastOfEachKey(List<String> key, String staged) {
        return Optional.empty();
    }

    @Override
    public String insert(TableName table, Map<String, String> values, String source) {
        String columns = String.join(", ", values.keySet());
        return "INSERT INTO %s (%s) SELECT %s FROM %s"
                .formatted(table.sql(), columns, String.join(", ", values.values()), source);
    }

    @Override
    public String delete(TableName table, String source, String condition) {
        return "DELETE t FROM %s STRAIGHT_JOIN %s t ON %s"
                .formatted(source, table.sql(), condition);
    }

    @Override
    public String update(
            TableName table, Map<String, String> values, String source, String condition) {
        String assignments =
                values.entrySet().stream()
                        .map(value -> "t." + value.getKey() + " = " + value.getValue())
                        .collect(joining(", "));
        return "UPDATE %s STRAIGHT_JOIN %s t ON %s SET %s"
                .formatted(source, table.sql(), condition, assignments);
    }

    /**
     * Not {@code ON DUPLICATE KEY UPDATE}, which would overwrite the row that any unique index
     * finds.
     */
    @Override
    public List<String> write(
            TableName table,
            Map<String, String> values,
            String source,
            List<String> key,
            String sameKey,
            boolean overwrite) {
        String newRows =
                "%s LEFT JOIN %s t ON %s WHERE t.%s IS NULL"
                        .formatted(source, table.sql(), sameKey, key.get(0));
        String insert = insert(table, values, newRows);
        Map<String, String> updates = new LinkedHashMap<>(values);
        updates.keySet().removeAll(key);
        return overwrite && !updates.isEmpty()
                ? List.of(update(table, updates, source, sameKey), insert)
                : List.of(insert);
    }

    @Override
    public String empty(String table) {
        return "DELETE FROM " + table;
    }

    @Override
    public boolean isRowFault(SQLException failure) {
        return ROW_FAULT.matcher(String.valueOf(failure.getSQLState())).matches()
                || ROW_ERRORS.contains(failure.getErrorCode());
    }
}
