package io.tidemark.window.kind;

import io.tidemark.common.syntax.IntervalLength;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;

/**
 * Windows whose bounds are times on a zone's wall clock, so that a day may have 23 hours and a
 * month 28 days. A bound that daylight saving skips moves on by the skip; one that it repeats is
 * the first.
 */
record CalendarGrid(IntervalLength size, IntervalLength offset, IntervalLength step, ZoneId zone)
        implements Grid {
    private static final LocalDateTime FIRST_MONTH = LocalDateTime.of(1900, 1, 1, 0, 0);
    private static final LocalDateTime FIRST_DAY = LocalDateTime.of(1970, 1, 1, 0, 0);
    private static final long MEAN_MONTH_MS = ChronoUnit.MONTHS.getDuration().toMillis();

    @Override
    public long startMs(long window) {
        return boundMs(window, IntervalLength.ZERO);
    }

    @Override
    public long endMs(long window) {
        return boundMs(window, size);
    }

    @Override
    public long lastStartingBy(long timeMs) {
        return lastBoundBy(timeMs, IntervalLength.ZERO);
    }

    @Override
    public long firstEndingAfter(long timeMs) {
        return lastBoundBy(timeMs, size) + 1;
    }

    private long boundMs(long window, IntervalLength afterStart) {
        return origin().plusMonths(window * step.months() + offset.months() + afterStart.months())
                .plus(
                        window * step.fixedMs() + offset.fixedMs() + afterStart.fixedMs(),
                        ChronoUnit.MILLIS)
                .atZone(zone)
                .toInstant()
                .toEpochMilli();
    }

    /** Guesses by mean lengths, and then steps to the truth. */
    private long lastBoundBy(long timeMs, IntervalLength afterStart) {
        long originMs = origin().toInstant(ZoneOffset.UTC).toEpochMilli();
        long window =
                Math.floorDiv(
                        timeMs - originMs - meanMs(offset) - meanMs(afterStart), meanMs(step));
        while (boundMs(window, afterStart) > timeMs) {
            window--;
        }
        while (boundMs(window + 1, afterStart) <= timeMs) {
            window++;
        }
        return window;
    }

    private LocalDateTime origin() {
        return step.months() > 0 ? FIRST_MONTH : FIRST_DAY;
    }

    private static long meanMs(IntervalLength length) {
        return length.fixedMs() + length.months() * MEAN_MONTH_MS;
    }
}
