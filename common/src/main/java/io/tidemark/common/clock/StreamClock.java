package io.tidemark.common.clock;

import io.tidemark.common.runtime.RowProgram;
import java.io.Serializable;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.util.TimeUtils;

/**
 * How one stream reads the time of a table's rows.
 *
 * @param timeSource the table or view and the column that it reads
 * @param eventTime gives a row's event time as its only column
 * @param wallZone the zone in which that column is compared with the wall clock
 * @param followsWall whether the wall clock also moves the clock
 */
public record StreamClock(
        String stream,
        String timeSource,
        RowProgram eventTime,
        ZoneId wallZone,
        Duration maxFuture,
        boolean followsWall)
        implements Serializable {
    boolean runsLike(StreamClock other) {
        return timeSource.equals(other.timeSource) && followsWall == other.followsWall;
    }

    /** The wall clock, in the terms of the event-time column. */
    public long wallMs() {
        return wallMsAt(System.currentTimeMillis());
    }

    long wallMsAt(long epochMs) {
        return epochMs
                + 1000L
                        * wallZone.getRules()
                                .getOffset(Instant.ofEpochMilli(epochMs))
                                .getTotalSeconds();
    }

    String futureWarning() {
        return "most rows of stream '"
                + stream
                + "' are stamped more than "
                + TimeUtils.formatWithHighestUnit(maxFuture)
                + " ahead of the wall clock, which reads "
                + TimestampData.fromEpochMillis(wallMs() / 1000 * 1000)
                + " in zone "
                + (wallZone.equals(ZoneOffset.UTC) ? "UTC" : wallZone.getId())
                + ". They count, but close no window. Set 'table.local-time-zone' to the zone of"
                + " their timestamps, or raise 'tidemark.max-future'.";
    }

    /** The latest time that may move the clock now. */
    long horizonMs() {
        return wallMs() + maxFuture.toMillis();
    }
}
