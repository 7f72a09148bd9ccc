package io.tidemark.common.clock;

import io.tidemark.common.runtime.RowProgram;
import java.io.Serializable;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;

/**
 * How one stream reads the time of a table's rows.
 *
 * @param eventTime gives a row's event time as its only column
 * @param wallZone the zone in which that column is compared with the wall clock
 * @param followsWall whether the wall clock also moves the clock
 */
public record StreamClock(
        String stream,
        RowProgram eventTime,
        ZoneId wallZone,
        Duration maxFuture,
        boolean followsWall)
        implements Serializable {
    /** The wall clock, in the terms of the event-time column. */
    public long wallMs() {
        return LocalDateTime.now(wallZone).toInstant(ZoneOffset.UTC).toEpochMilli();
    }

    /** The latest time that may move the clock now. */
    long horizonMs() {
        return wallMs() + maxFuture.toMillis();
    }
}
