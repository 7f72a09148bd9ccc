package io.tidemark.common.jdbc.postgres;

import io.tidemark.common.jdbc.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/** Reads a table's keys from PostgreSQL's catalog. */
public final class PostgresTableKeys {
    private PostgresTableKeys() {}

    public static List<String> primaryKey(Connection connection, PostgresTableName table)
            throws SQLException {
        return keys(connection, table, "indisprimary").stream().findFirst().orElse(List.of());
    }

    /** The keys that {@code ON CONFLICT} can name. */
    public static List<List<String>> uniqueKeys(Connection connection, PostgresTableName table)
            throws SQLException {
        return keys(
                connection,
                table,
                "indisunique AND indimmediate AND indisvalid AND indpred IS NULL AND indexprs IS"
                        + " NULL");
    }

    private static List<List<String>> keys(
            Connection connection, PostgresTableName table, String condition) throws SQLException {
        return Sql.list(
                connection,
                """
                SELECT ARRAY(SELECT attname::text FROM unnest(indkey) WITH ORDINALITY k(number, place)
                             JOIN pg_attribute ON attrelid = indrelid AND attnum = number
                             WHERE place <= indnkeyatts ORDER BY place)
                FROM pg_index WHERE indrelid = to_regclass(?) AND %s\
                """
                        .formatted(condition),
                row -> List.of((String[]) row.getArray(1).getArray()),
                table.sql());
    }

    /** Finds the column that a script names: by its exact name, or else ignoring letter case. */
    public static Optional<String> match(String declared, Collection<String> columns) {
        return columns.contains(declared)
                ? Optional.of(declared)
                : columns.stream().filter(declared::equalsIgnoreCase).findFirst();
    }
}
