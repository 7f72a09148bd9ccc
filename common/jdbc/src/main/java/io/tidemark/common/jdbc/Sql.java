package io.tidemark.common.jdbc;

import static java.util.stream.Collectors.joining;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Runs statements with values as parameters, and quotes the names that cannot be parameters. */
public final class Sql {
    /** Reads the current row of a result. */
    public interface RowMapper<T> {
        T map(ResultSet row) throws SQLException;
    }

    private Sql() {}

    public static String quote(String identifier) {
        return '"' + identifier.replace("\"", "\"\"") + '"';
    }

    public static String quoteAll(List<String> identifiers) {
        return identifiers.stream().map(Sql::quote).collect(joining(", "));
    }

    /** Returns the number of rows that were changed. */
    public static long execute(Connection connection, String sql, Object... values)
            throws SQLException {
        try (PreparedStatement statement = prepare(connection, sql, values)) {
            statement.execute();
            return statement.getLargeUpdateCount();
        }
    }

    public static <T> List<T> list(
            Connection connection, String sql, RowMapper<T> mapper, Object... values)
            throws SQLException {
        try (PreparedStatement statement = prepare(connection, sql, values);
                ResultSet rows = statement.executeQuery()) {
            List<T> results = new ArrayList<>();
            while (rows.next()) {
                results.add(mapper.map(rows));
            }
            return results;
        }
    }

    public static <T> Optional<T> first(
            Connection connection, String sql, RowMapper<T> mapper, Object... values)
            throws SQLException {
        return list(connection, sql, mapper, values).stream().findFirst();
    }

    /** The first column of each row. */
    public static List<String> texts(Connection connection, String sql, Object... values)
            throws SQLException {
        return list(connection, sql, row -> row.getString(1), values);
    }

    /** The first column of the first row. */
    public static Optional<String> text(Connection connection, String sql, Object... values)
            throws SQLException {
        return texts(connection, sql, values).stream().findFirst();
    }

    /** Whether a query gives a row whose first column is true. */
    public static boolean holds(Connection connection, String sql, Object... values)
            throws SQLException {
        return first(connection, sql, row -> row.getBoolean(1), values).orElse(false);
    }

    /** The current row, with each value as text. */
    public static List<@Nullable String> cells(ResultSet row) throws SQLException {
        @Nullable String[] texts = new String[row.getMetaData().getColumnCount()];
        for (int i = 0; i < texts.length; i++) {
            texts[i] = row.getString(i + 1);
        }
        return Arrays.asList(texts);
    }

    public static PreparedStatement prepare(Connection connection, String sql, Object... values)
            throws SQLException {
        PreparedStatement statement = connection.prepareStatement(sql);
        for (int i = 0; i < values.length; i++) {
            statement.setObject(i + 1, values[i]);
        }
        return statement;
    }

    /** Finds the column that a script names: by its exact name, or else ignoring letter case. */
    public static Optional<String> findColumn(String declared, Collection<String> columns) {
        return columns.contains(declared)
                ? Optional.of(declared)
                : columns.stream().filter(declared::equalsIgnoreCase).findFirst();
    }
}
