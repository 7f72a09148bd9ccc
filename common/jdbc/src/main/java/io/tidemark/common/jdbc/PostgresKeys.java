package io.tidemark.common.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** Reads a table's keys from PostgreSQL's catalog. */
public final class PostgresKeys {
    private PostgresKeys() {}

    public static List<String> primaryKey(Connection connection, TableName table)
            throws SQLException {
        return keys(connection, table, "indisprimary").stream().findFirst().orElse(List.of());
    }

    /** The keys that {@code ON CONFLICT} can name. */
    public static List<List<String>> uniqueKeys(Connection connection, TableName table)
            throws SQLException {
        return keys(
                connection,
                table,
                "indisunique AND indimmediate AND indisvalid AND indpred IS NULL AND indexprs IS"
                        + " NULL");
    }

    private static List<List<String>> keys(Connection connection, TableName table, String condition)
            throws SQLException {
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
}
