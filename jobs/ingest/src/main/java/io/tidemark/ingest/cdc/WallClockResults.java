package io.tidemark.ingest.cdc;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.sql.Types;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the JVM's time zone out of Flink CDC's snapshots. They read a time without a zone as a
 * java.sql.Timestamp, which cannot hold an hour that daylight saving skips, or 10 October 1582.
 */
public final class WallClockResults {
    private WallClockResults() {}

    /**
     * In the results of this connection's prepared statements, {@code getObject} gives PostgreSQL's
     * dates and timestamps in the classes of java.time. {@code getTimestamp}, by which MySQL's
     * snapshot reads, gives the instant that the wall clock's time would be in UTC.
     */
    public static Connection of(Connection connection) {
        return Interceptor.proxy(
                Connection.class,
                (method, arguments) -> {
                    Object made = method.invoke(connection, arguments);
                    return method.getName().equals("prepareStatement")
                            ? of((PreparedStatement) made)
                            : made;
                });
    }

    private static PreparedStatement of(PreparedStatement statement) {
        return Interceptor.proxy(
                PreparedStatement.class,
                (method, arguments) -> {
                    Object made = method.invoke(statement, arguments);
                    return method.getName().equals("executeQuery") ? of((ResultSet) made) : made;
                });
    }

    private static ResultSet of(ResultSet rows) throws SQLException {
        ResultSetMetaData columns = rows.getMetaData();
        @Nullable Class<?>[] timeClasses = new Class<?>[columns.getColumnCount() + 1];
        for (int column = 1; column < timeClasses.length; column++) {
            timeClasses[column] =
                    switch (columns.getColumnTypeName(column)) {
                        case "timestamp" -> LocalDateTime.class;
                        case "timestamptz" -> OffsetDateTime.class;
                        case "date" -> LocalDate.class;
                        default -> null;
                    };
        }
        return Interceptor.proxy(
                ResultSet.class,
                (method, arguments) -> {
                    if (method.getName().equals("getObject")
                            && arguments.length == 1
                            && arguments[0] instanceof Integer column) {
                        Class<?> time = timeClasses[column];
                        return time == null ? valueOf(rows, column) : rows.getObject(column, time);
                    } else if (method.getName().equals("getTimestamp")
                            && arguments[0] instanceof Integer column) {
                        LocalDateTime time = rows.getObject(column, LocalDateTime.class);
                        return time == null ? null : Timestamp.from(time.toInstant(ZoneOffset.UTC));
                    }
                    return method.invoke(rows, arguments);
                });
    }

    /** The driver has no class for a {@code numeric} that is infinite. */
    private static @Nullable Object valueOf(ResultSet rows, int column) throws SQLException {
        try {
            return rows.getObject(column);
        } catch (SQLException e) {
            if (rows.getMetaData().getColumnType(column) == Types.NUMERIC) {
                return rows.getString(column);
            }
            throw e;
        }
    }
}
