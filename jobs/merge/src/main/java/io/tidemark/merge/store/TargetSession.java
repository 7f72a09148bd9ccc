package io.tidemark.merge.store;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.jdbc.TableName;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs the SQL that all three databases share. A {@code ?} stands for a value. */
public interface TargetSession {
    void execute(String sql, Object... values) throws SQLException;

    /** Gives each value as text. */
    List<List<@Nullable String>> query(String sql, Object... values) throws SQLException;

    /** Returns when the rows are gone. */
    void delete(TableName table, String condition, Object... values) throws SQLException;

    String quote(String identifier);

    /** SQL for the server's time, so long ago. */
    String ago(Duration time);

    default String name(TableName table) {
        return quote(requireNonNull(table.schema())) + "." + quote(table.table());
    }

    default void drop(TableName table) throws SQLException {
        execute("DROP TABLE IF EXISTS " + name(table));
    }

    /** The highest value of a column, or 0 in an empty table. */
    default long max(String column, TableName table) throws SQLException {
        return number("SELECT max(" + column + ") FROM " + name(table));
    }

    /** The values of the query's one column. */
    default List<String> texts(String sql, Object... values) throws SQLException {
        return query(sql, values).stream().map(row -> requireNonNull(row.get(0))).toList();
    }

    /** The query's one number, or 0 if it gives none. */
    default long number(String sql, Object... values) throws SQLException {
        List<List<@Nullable String>> rows = query(sql, values);
        String number = rows.isEmpty() ? null : rows.get(0).get(0);
        return number == null ? 0 : Long.parseLong(number);
    }
}
