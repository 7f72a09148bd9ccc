package io.tidemark.e2e.random;

import static java.util.stream.Collectors.joining;

import io.tidemark.common.jdbc.Sql;
import io.tidemark.e2e.random.RandomTable.Declared;
import io.tidemark.e2e.support.TestDatabase;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;

/** Reads a table and its copy in PostgreSQL by plain queries, with none of the job's code. */
final class Comparison {
    private Comparison() {}

    /** The first difference, if there is any. */
    static Optional<String> of(RandomTable table, Connection source, Connection target)
            throws SQLException {
        Map<String, List<String>> expected =
                rows(
                        source,
                        table,
                        column ->
                                select(
                                        column,
                                        table.source.database(),
                                        table.source.quote(column.name())));
        Map<String, List<String>> actual = rows(target, table, column -> Sql.quote(column.name()));
        if (!actual.keySet().equals(expected.keySet())) {
            return Optional.of(
                    "the copy lacks the keys "
                            + notIn(expected, actual)
                            + ", and should not have "
                            + notIn(actual, expected));
        }
        for (Map.Entry<String, List<String>> row : expected.entrySet()) {
            for (int i = 0; i < table.declared.size(); i++) {
                String copied = actual.get(row.getKey()).get(i);
                if (!copied.equals(row.getValue().get(i))) {
                    return Optional.of(
                            "row %s has %.200s in the copy, and %.200s in the source's %s"
                                    .formatted(
                                            row.getKey(),
                                            copied,
                                            row.getValue().get(i),
                                            table.declared.get(i)));
                }
            }
        }
        return Optional.empty();
    }

    /** A session in which times are written in UTC. */
    static Connection connect(TestDatabase database) throws SQLException {
        Connection connection = database.connect();
        Sql.execute(connection, database.pick("SET TIME ZONE 'UTC'", "SET time_zone = '+00:00'"));
        return connection;
    }

    private static String select(Declared column, TestDatabase database, String name) {
        String type = column.type();
        return database.pick(
                type.startsWith("ARRAY") ? "to_jsonb(" + name + ")" : name,
                isTime(type)
                        ? "CAST(" + name + " AS CHAR)"
                        // MySQL writes only six digits of a float.
                        : type.equals("FLOAT")
                                ? name + " + 0e0"
                                : column.stored().matches("bit.*|year") ? name + " + 0" : name);
    }

    private static boolean isTime(String type) {
        return type.startsWith("TIME") || type.equals("DATE");
    }

    private static Map<String, List<String>> rows(
            Connection connection, RandomTable table, Function<Declared, String> select)
            throws SQLException {
        Map<String, List<String>> rows = new TreeMap<>();
        String query =
                table.declared.stream()
                        .map(select)
                        .collect(joining(", ", "SELECT ", " FROM " + table.name));
        // Not prepared, since PostgreSQL's driver would then come to write the values itself.
        try (Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery(query)) {
            while (row.next()) {
                List<String> values = new ArrayList<>();
                for (Declared column : table.declared) {
                    values.add(text(row, values.size() + 1, column.type()));
                }
                rows.put(values.subList(0, table.key.size()).toString(), values);
            }
        }
        return rows;
    }

    private static String text(ResultSet row, int column, String type) throws SQLException {
        if (row.getBytes(column) == null) {
            return "NULL";
        } else if (isTime(type)) {
            return row.getString(column)
                    .replace("+00", "")
                    .replaceFirst("\\.0*$|(\\.\\d*[1-9])0+$", "$1");
        }
        return switch (type.replaceFirst("\\W.*", "")) {
            case "STRING", "ARRAY" -> "'" + row.getString(column) + "'";
            case "BYTES" -> "x" + HexFormat.of().formatHex(row.getBytes(column));
            case "BOOLEAN" -> String.valueOf(row.getBoolean(column));
            case "FLOAT" -> String.valueOf(row.getFloat(column));
            case "DOUBLE" -> String.valueOf(row.getDouble(column));
            default -> row.getBigDecimal(column).stripTrailingZeros().toPlainString();
        };
    }

    private static List<String> notIn(Map<String, ?> rows, Map<String, ?> others) {
        return rows.keySet().stream().filter(key -> !others.containsKey(key)).limit(5).toList();
    }
}
