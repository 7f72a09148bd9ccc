package io.tidemark.ingest.binlog;

import io.tidemark.common.jdbc.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** Where the binary log ends, and which databases it is for. */
public record BinlogStatus(
        BinlogPlace end, List<String> onlyDatabases, List<String> ignoredDatabases) {
    public static BinlogStatus of(Connection connection) throws SQLException {
        String server = BinlogPlace.serverOf(connection);
        Sql.RowMapper<BinlogStatus> status =
                row ->
                        new BinlogStatus(
                                new BinlogPlace(server, row.getString(1), row.getLong(2)),
                                names(row.getString(3)),
                                names(row.getString(4)));
        return Sql.first(connection, ReplicationTerms.of(connection).showLogStatus(), status)
                .orElseThrow();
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
