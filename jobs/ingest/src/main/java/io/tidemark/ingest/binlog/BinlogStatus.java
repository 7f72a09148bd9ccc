package io.tidemark.ingest.binlog;

import static java.util.stream.Collectors.joining;

import io.tidemark.common.jdbc.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;

/** Where the binary log ends, which databases it is for, and the GTIDs that it has come to. */
public record BinlogStatus(
        BinlogPlace end, List<String> onlyDatabases, List<String> ignoredDatabases, String gtids) {
    public static BinlogStatus of(Connection connection) throws SQLException {
        String server = BinlogPlace.serverOf(connection);
        Sql.RowMapper<BinlogStatus> status =
                row ->
                        new BinlogStatus(
                                new BinlogPlace(server, row.getString(1), row.getLong(2)),
                                names(row.getString(3)),
                                names(row.getString(4)),
                                withoutTags(row.getString(5)));
        return Sql.first(connection, ReplicationTerms.of(connection).showLogStatus(), status)
                .orElseThrow();
    }

    /** The log's client cannot read a GTID with a tag, such as {@code 3e11fa47-...:nightly:7}. */
    static String withoutTags(String gtids) {
        return Stream.of(gtids.split(",", -1))
                .map(ofServer -> ofServer.strip().replaceFirst(":[a-zA-Z_].*", ""))
                .filter(ofServer -> ofServer.contains(":"))
                .collect(joining(","));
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
