package io.tidemark.common.eventtime;

import io.tidemark.common.change.Clocks;
import java.time.Duration;
import java.time.InstantSource;

/**
 * Compares one stream's timestamps with the wall clock, to detect a table that is written in a time
 * zone ahead of ours, or by a fast clock.
 *
 * <p>That is a guess: one device with a wrong zone looks the same while the others are silent. So
 * it only makes windows fire early, and never moves a watermark.
 */
final class ClockSkewDetector {
    /** A timestamp this close to the wall clock, on either side, is in our time zone. */
    static final Duration TOLERANCE = Duration.ofMinutes(10);

    /** From UTC-12 to UTC+14. A timestamp further ahead is simply wrong. */
    static final long MAX_ZONE_MS = Duration.ofHours(26).toMillis();

    private static final long TOLERANCE_MS = TOLERANCE.toMillis();

    /** All time zones are whole quarter hours apart. */
    private static final long ZONE_STEP_MS = Duration.ofMinutes(15).toMillis();

    /** Fewer rows than this indicate a zone only if they are most of the table. */
    private static final long MANY_ROWS = 10;

    /**
     * Rows since the job started. Old rows fit any zone, and are not counted.
     *
     * @param punctual rows within {@link #TOLERANCE} of the wall clock
     * @param fast the punctual rows that are ahead of it
     * @param future rows that are further ahead
     * @param zoned the future rows that a time zone could explain
     */
    record Counts(
            long punctual,
            long fast,
            long future,
            long zoned,
            long highestFastMs,
            long highestZonedMs) {
        static final Counts NONE = new Counts(0, 0, 0, 0, Clocks.UNSET, Clocks.UNSET);

        Counts and(Counts other) {
            return new Counts(
                    punctual + other.punctual,
                    fast + other.fast,
                    future + other.future,
                    zoned + other.zoned,
                    Math.max(highestFastMs, other.highestFastMs),
                    Math.max(highestZonedMs, other.highestZonedMs));
        }
    }

    private final WallClock wall;
    private final InstantSource time;
    private final FutureTimestampDetector zoneWatch = new FutureTimestampDetector();
    private final FutureTimestampDetector fastWatch = new FutureTimestampDetector();
    private long limitMs;
    private long punctual;
    private long fast;
    private long future;
    private long zoned;
    private long highestFastMs = Clocks.UNSET;
    private long highestZonedMs = Clocks.UNSET;
    private long earlyClockMs = Clocks.UNSET;
    private boolean inZoneAhead;
    private long zoneLeadMs;

    ClockSkewDetector(WallClock wall, InstantSource time) {
        this.wall = wall;
        this.time = time;
        this.limitMs = wall.limitAt(time.millis());
    }

    WallClock wall() {
        return wall;
    }

    /** The latest timestamp that may move the clock, as of the last review or later. */
    long limitMs() {
        return limitMs;
    }

    /** Counts a timestamp, and returns how far it is past {@link #limitMs}, or 0. */
    long count(long timeMs) {
        if (timeMs > limitMs) {
            limitMs = wall.limitAt(time.millis());
        }
        long aheadMs = timeMs > limitMs ? timeMs - limitMs : 0;
        if (aheadMs > TOLERANCE_MS) {
            future++;
            if (aheadMs <= MAX_ZONE_MS) {
                zoned++;
                highestZonedMs = Math.max(highestZonedMs, timeMs);
            }
        } else if (timeMs >= limitMs - TOLERANCE_MS) {
            punctual++;
            if (aheadMs > 0) {
                fast++;
                highestFastMs = Math.max(highestFastMs, timeMs);
            }
        }
        return aheadMs;
    }

    /** Whether a timestamp so far ahead is likely to be the table's own time. */
    boolean isPlausible(long aheadMs) {
        return aheadMs <= TOLERANCE_MS || inZoneAhead;
    }

    Counts counts() {
        return new Counts(punctual, fast, future, zoned, highestFastMs, highestZonedMs);
    }

    /** Renews the guess from the counts of all subtasks. */
    void review(Counts table, long rows, boolean inputEnded) {
        long nowMs = time.millis();
        limitMs = wall.limitAt(nowMs);
        zoneWatch.note(table.punctual() + table.zoned(), table.zoned(), nowMs);
        fastWatch.note(table.punctual(), table.fast(), nowMs);
        boolean enough =
                table.zoned() >= MANY_ROWS || (table.zoned() > 1 && 2 * table.zoned() > rows);
        inZoneAhead = enough && zoneWatch.isMostlyFuture(nowMs, inputEnded);
        if (inZoneAhead) {
            earlyClockMs = table.highestZonedMs();
            // Rounds the lead up to a whole time zone, with a minute of tolerance.
            long leadMs = earlyClockMs - wall.at(nowMs) - 60_000;
            zoneLeadMs = Math.max(zoneLeadMs, -Math.floorDiv(-leadMs, ZONE_STEP_MS) * ZONE_STEP_MS);
        } else {
            boolean isFast =
                    table.fast() >= MANY_ROWS && fastWatch.isMostlyFuture(nowMs, inputEnded);
            earlyClockMs = isFast ? table.highestFastMs() : Clocks.UNSET;
            zoneLeadMs = 0;
        }
    }

    /** The highest timestamp of a table whose rows are mostly ahead, or else unset. */
    long earlyClockMs() {
        return earlyClockMs;
    }

    /** An instant on the wall clock of the zone in which the table seems to be. */
    long tableTimeAt(long epochMs) {
        return wall.at(epochMs) + zoneLeadMs;
    }
}
