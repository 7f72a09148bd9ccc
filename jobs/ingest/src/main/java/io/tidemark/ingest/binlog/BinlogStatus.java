package io.tidemark.ingest.binlog;

import io.tidemark.common.jdbc.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** Where the binary log ends, and which databases it is for. */
record BinlogStatus(BinlogPlace end, List<String> onlyDatabases, List<String> ignoredDatabases) {
    private static final int SYNTAX_ERROR = 1064;

    static BinlogStatus of(Connection connection) throws SQLException {
        String server = BinlogPlace.serverOf(connection);
        Sql.RowMapper<BinlogStatus> status =
                row ->
                        new BinlogStatus(
                                new BinlogPlace(server, row.getString(1), row.getLong(2)),
                                names(row.getString(3)),
                                names(row.getString(4)));
        try {
            return Sql.first(connection, "SHOW BINARY LOG STATUS", status).orElseThrow();
        } catch (SQLException e) {
            if (e.getErrorCode() != SYNTAX_ERROR) {
                throw e;
            }
            // Its name before MySQL 8.2.
            return Sql.first(connection, "SHOW MASTER STATUS", status).orElseThrow();
        }
    }

    private static List<String> names(String list) {
        return list.isEmpty() ? List.of() : List.of(list.split(",", -1));
    }

    boolean logs(String database) {
        return onlyDatabases.isEmpty()
                ? !ignoredDatabases.contains(database)
                : onlyDatabases.contains(database);
    }
}
