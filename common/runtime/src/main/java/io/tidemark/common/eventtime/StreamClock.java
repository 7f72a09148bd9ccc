package io.tidemark.common.eventtime;

import io.tidemark.common.flink.RowProgram;
import java.io.Serializable;
import java.time.ZoneOffset;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.util.TimeUtils;

/**
 * How one stream reads the time of a table's rows.
 *
 * @param timeSource the table or view and the column that it reads
 * @param eventTime gives a row's event time as its only column
 */
public record StreamClock(String stream, String timeSource, RowProgram eventTime, WallClock wall)
        implements Serializable {
    boolean runsLike(StreamClock other) {
        return timeSource.equals(other.timeSource) && followsWall() == other.followsWall();
    }

    public boolean followsWall() {
        return wall.movesClock();
    }

    public boolean firesAtRest() {
        return wall.rest() != WallClock.Rest.NEVER;
    }

    /** The wall clock, in the terms of the event-time column. */
    public long wallMs() {
        return wall.at(System.currentTimeMillis());
    }

    /** Whether a timestamp is further ahead than a fast clock explains. */
    public boolean isInZoneAhead(long timeMs) {
        return timeMs
                > wall.limitAt(System.currentTimeMillis()) + ClockSkewDetector.TOLERANCE.toMillis();
    }

    String futureWarning() {
        String limit =
                TimeUtils.formatWithHighestUnit(wall.maxFuture().plus(ClockSkewDetector.TOLERANCE));
        String zone = wall.zone().equals(ZoneOffset.UTC) ? "UTC" : wall.zone().getId();
        return "most rows of stream '%s' are stamped more than %s ahead of the wall clock, which reads %s in zone %s. They count, but move the mark only when their time has come, so no window is final before then. Set 'table.local-time-zone' to the zone of their timestamps, or raise 'tidemark.max-future'."
                .formatted(
                        stream, limit, TimestampData.fromEpochMillis(wallMs() / 1000 * 1000), zone);
    }
}
