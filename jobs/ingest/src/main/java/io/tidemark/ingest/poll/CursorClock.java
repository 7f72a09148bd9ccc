package io.tidemark.ingest.poll;

import io.tidemark.ingest.table.SourceColumn;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

/** Keeps a stamp from the future, or an hour that is about to repeat, from settling a cursor. */
final class CursorClock {
    private static final DateTimeFormatter TEXT =
            DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss", Locale.ROOT);

    /** The most by which daylight saving turns a clock back. */
    private static final Duration SHIFT = Duration.ofHours(1);

    private CursorClock() {}

    /** The lowest time that a writer with a true clock will ever again put into the column. */
    static String lowestFromNowOn(Session session, SourceColumn cursor) throws SQLException {
        Instant now = session.dialect().now(session.connection());
        int offset =
                cursor.is(LogicalTypeRoot.TIMESTAMP_WITH_LOCAL_TIME_ZONE)
                        ? 0
                        : Math.min(
                                offsetSeconds(session, now),
                                offsetSeconds(session, now.plus(SHIFT)));
        return TEXT.format(now.atOffset(ZoneOffset.ofTotalSeconds(offset)));
    }

    private static int offsetSeconds(Session session, Instant at) throws SQLException {
        ZoneId zone = session.polling().zone();
        return (zone == null
                        ? session.dialect().serverOffset(session.connection(), at)
                        : zone.getRules().getOffset(at))
                .getTotalSeconds();
    }
}
