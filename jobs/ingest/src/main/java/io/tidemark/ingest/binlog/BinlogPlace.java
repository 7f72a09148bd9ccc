package io.tidemark.ingest.binlog;

import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.jdbc.Sql;
import io.tidemark.ingest.table.CaptureSpec;
import java.io.Serializable;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Comparator;

/**
 * A place in the binary log of one server.
 *
 * @param server its {@code server_uuid}
 */
public record BinlogPlace(String server, String file, long position) implements Serializable {
    static String serverOf(Connection connection) throws SQLException {
        return Sql.first(connection, "SELECT @@server_uuid", row -> row.getString(1)).orElseThrow();
    }

    /** The files' numbers gain a digit after 999999. */
    public boolean isBefore(BinlogPlace other) {
        return Comparator.comparingInt((BinlogPlace place) -> place.file.length())
                        .thenComparing(BinlogPlace::file)
                        .thenComparingLong(BinlogPlace::position)
                        .compare(this, other)
                < 0;
    }

    /** Refuses unless the log can still be read from here. */
    public void demandReadable(CaptureSpec capture) throws SQLException {
        try (Connection connection = capture.connect()) {
            if (!serverOf(connection).equals(server)) {
                throw capture.lostChanges(
                        "the saved state is from another server than the one now at "
                                + capture.database()
                                + ", whose binary log has other positions. Correct 'url', if it is"
                                + " wrong");
            }
            if (!Sql.list(
                            connection,
                            "SHOW BINARY LOGS",
                            row -> row.getString(1).equals(file) && row.getLong(2) >= position)
                    .contains(true)) {
                throw gone(capture);
            }
        }
    }

    public NonRecoverableException gone(CaptureSpec capture) {
        return capture.lostChanges(
                "the binary log %s was purged or reset before it was read, so changes would be missed. %s"
                        .formatted(file, Hosting.of(capture).toKeepLogsLonger()));
    }
}
