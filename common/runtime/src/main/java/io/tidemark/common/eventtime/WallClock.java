package io.tidemark.common.eventtime;

import java.io.Serializable;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;

/**
 * What the wall clock means to one stream.
 *
 * @param zone the zone in which event times are compared with it
 * @param maxFuture how far ahead of it a timestamp may move the stream's clock
 * @param movesClock whether it also moves that clock itself
 */
public record WallClock(ZoneId zone, Duration maxFuture, boolean movesClock, Rest rest)
        implements Serializable {
    /** When the table counts as at rest, so that windows whose time has passed fire early. */
    public enum Rest {
        NEVER,
        WHEN_QUIET,
        /** For a bounded read, such as that of {@code verify}, which simulates a running job. */
        WHEN_QUIET_OR_ENDED
    }

    /** An instant, in the terms of the event-time column. */
    long at(long epochMs) {
        ZoneOffset offset = zone.getRules().getOffset(Instant.ofEpochMilli(epochMs));
        return epochMs + 1000L * offset.getTotalSeconds();
    }

    /** The latest timestamp that may move the clock at an instant. */
    long limitAt(long epochMs) {
        return at(epochMs) + maxFuture.toMillis();
    }
}
