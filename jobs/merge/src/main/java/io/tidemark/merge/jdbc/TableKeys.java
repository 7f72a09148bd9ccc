package io.tidemark.merge.jdbc;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.jdbc.Sql;
import io.tidemark.common.jdbc.TableName;
import io.tidemark.merge.table.TargetColumn;
import io.tidemark.merge.table.TargetLayout;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Keeps a primary key on each table that we create, since replication may demand one. A table whose
 * rows have no key, or one with a NULL, is keyed by a number that the database counts up.
 */
record TableKeys(JdbcCatalog catalog, Connection connection) {
    private static final String ROW_NUMBER = "tidemark_row";

    /** The definition of that number's column, beside columns of these names. */
    String rowNumber(List<String> others) {
        String name = ROW_NUMBER;
        while (Sql.findColumn(name, others).isPresent()) {
            name += "_";
        }
        return name + " " + catalog.ownTypes().rowNumber() + " PRIMARY KEY";
    }

    private String addRowNumber(TargetLayout table) {
        return "ADD COLUMN " + rowNumber(table.columns().stream().map(TargetColumn::name).toList());
    }

    /** The statement that gives a table its primary key, if it has none. */
    Optional<String> addPrimaryKey(TargetLayout table) throws SQLException {
        return primaryKeyName(table).isPresent()
                ? Optional.empty()
                : Optional.of("ALTER TABLE " + table.name().sql() + " " + addRowNumber(table));
    }

    boolean isNullable(TargetLayout table, String column) throws SQLException {
        String query =
                "SELECT column_name FROM information_schema.columns WHERE table_schema = ? AND"
                        + " table_name = ? AND is_nullable = 'YES'";
        return texts(table, query).contains(column);
    }

    /** Lets a column hold NULL. A primary key that has the column becomes a unique key. */
    void allowNull(TargetLayout table, String column) throws SQLException {
        if (isNullable(table, column)) {
            return;
        }
        List<String> changes = new ArrayList<>();
        changes.add(catalog.dropNotNull(table.find(column).orElseThrow()));
        Optional<String> name = primaryKeyName(table);
        List<String> key = name.isEmpty() ? List.of() : columnsOf(table, name.get());
        if (key.contains(column)) {
            changes.add(0, catalog.dropPrimaryKey(name.orElseThrow()));
            changes.add("ADD UNIQUE (" + Sql.quoteAll(key) + ")");
            changes.add(addRowNumber(table));
        }
        Sql.execute(
                connection, "ALTER TABLE " + table.name().sql() + " " + String.join(", ", changes));
    }

    private Optional<String> primaryKeyName(TargetLayout table) throws SQLException {
        String query =
                "SELECT constraint_name FROM information_schema.table_constraints WHERE"
                    + " table_schema = ? AND table_name = ? AND constraint_type = 'PRIMARY KEY'";
        return texts(table, query).stream().findFirst();
    }

    private List<String> columnsOf(TargetLayout table, String constraint) throws SQLException {
        String query =
                "SELECT column_name FROM information_schema.key_column_usage WHERE table_schema = ?"
                        + " AND table_name = ? AND constraint_name = ? ORDER BY ordinal_position";
        TableName name = table.name();
        return Sql.texts(
                connection, query, requireNonNull(name.schema()), name.table(), constraint);
    }

    private List<String> texts(TargetLayout table, String query) throws SQLException {
        TableName name = table.name();
        return Sql.texts(connection, query, requireNonNull(name.schema()), name.table());
    }
}
