package io.tidemark.ingest.binlog;

import io.tidemark.common.jdbc.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/**
 * A place in the binary log of one server.
 *
 * @param server its {@code server_uuid}
 */
public record BinlogPlace(String server, String file, long position) {
    /** The first event of each file stands behind four bytes. */
    private static final long FIRST_EVENT = 4;

    public static String serverOf(Connection connection) throws SQLException {
        return Sql.text(connection, "SELECT @@server_uuid").orElseThrow();
    }

    /** Rises along the log: the file's number, and then the position, which has 32 bits. */
    public long offset() {
        return Long.parseLong(file.substring(file.lastIndexOf('.') + 1)) << Integer.SIZE | position;
    }

    /** Whether the server, which must be this place's, still has its log from here. */
    public boolean isReadable(Connection connection) throws SQLException {
        return Sql.list(
                        connection,
                        "SHOW BINARY LOGS",
                        row -> row.getString(1).equals(file) && row.getLong(2) >= position)
                .contains(true);
    }

    public String purged(Connection connection) throws SQLException {
        return "the binary log %s was purged or reset before it was read. %s"
                .formatted(file, Hosting.of(connection).toKeepLogsLonger());
    }

    /**
     * The start of the newest file ahead of which the server has logged only these transactions.
     */
    public static Optional<BinlogPlace> behind(String gtids, Connection connection)
            throws SQLException {
        List<String> files = Sql.texts(connection, "SHOW BINARY LOGS");
        for (int i = files.size() - 1; i >= 0; i--) {
            List<String> earlier =
                    Sql.list(
                            connection,
                            "SHOW BINLOG EVENTS IN ? LIMIT 1, 1",
                            row -> row.getString("Info"),
                            files.get(i));
            if (!earlier.isEmpty()
                    && Sql.holds(
                            connection,
                            "SELECT gtid_subset(?, ?)",
                            BinlogStatus.withoutTags(earlier.get(0)),
                            gtids)) {
                return Optional.of(
                        new BinlogPlace(serverOf(connection), files.get(i), FIRST_EVENT));
            }
        }
        return Optional.empty();
    }
}
