package io.tidemark.common.syntax;

import java.io.Serializable;
import java.time.Duration;

/** A size, step or offset of an {@code INTERVAL}, which may follow the calendar. */
public record IntervalLength(long amount, Unit unit) implements Serializable {
    public static final IntervalLength ZERO = new IntervalLength(0, Unit.MILLISECOND);

    private static final long DAY_MS = Duration.ofDays(1).toMillis();

    /** Weeks count as days, and years as months. */
    public enum Unit {
        MILLISECOND,
        DAY,
        MONTH
    }

    public static IntervalLength ofMs(long ms) {
        return new IntervalLength(ms, Unit.MILLISECOND);
    }

    /** Zero unless it is in months. */
    public long months() {
        return unit == Unit.MONTH ? amount : 0;
    }

    /** Zero if it is in months. */
    public long fixedMs() {
        return switch (unit) {
            case MILLISECOND -> amount;
            case DAY -> amount * DAY_MS;
            case MONTH -> 0;
        };
    }

    /** The shortest length, with months of 28 days and no daylight saving. */
    public long shortestMs() {
        return fixedMs() + months() * 28 * DAY_MS;
    }
}
