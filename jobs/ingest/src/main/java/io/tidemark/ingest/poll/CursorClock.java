package io.tidemark.ingest.poll;

import io.tidemark.ingest.table.SourceColumn;
import java.sql.SQLException;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.jspecify.annotations.Nullable;

/**
 * What a writer with a true clock would put into a cursor column now.
 *
 * @param time as the column's own text
 */
record CursorClock(String time, int offsetSeconds) {

    private static final DateTimeFormatter TEXT =
            DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss", Locale.ROOT);

    static CursorClock read(PollSession session, SourceColumn cursor) throws SQLException {
        Instant now = session.dialect().now(session.connection());
        ZoneId zone =
                cursor.is(LogicalTypeRoot.TIMESTAMP_WITH_LOCAL_TIME_ZONE)
                        ? ZoneOffset.UTC
                        : session.polling().zone();
        ZoneOffset offset =
                zone == null
                        ? session.dialect().serverOffset(session.connection(), now)
                        : zone.getRules().getOffset(now);
        return new CursorClock(TEXT.format(now.atOffset(offset)), offset.getTotalSeconds());
    }

    /**
     * A time that is more than so many seconds before another; null if that is a zero date or the
     * like.
     */
    static @Nullable String before(String time, int seconds) {
        try {
            return TEXT.format(
                    LocalDateTime.from(TEXT.parse(time, new java.text.ParsePosition(0)))
                            .minusSeconds(seconds + 1L));
        } catch (DateTimeException noTime) {
            return null;
        }
    }
}
