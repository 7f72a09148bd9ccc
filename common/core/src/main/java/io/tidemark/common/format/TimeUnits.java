package io.tidemark.common.format;

import static java.time.temporal.ChronoUnit.DAYS;
import static java.time.temporal.ChronoUnit.MICROS;
import static java.time.temporal.ChronoUnit.MILLIS;
import static java.time.temporal.ChronoUnit.NANOS;
import static java.time.temporal.ChronoUnit.SECONDS;

import io.tidemark.common.format.ValueNotation.Writer;
import java.time.Duration;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the unit of a number in a date or time column. The message's schema decides first, then
 * {@code timestamp-unit}. Without either, the column's precision does, unless only another unit
 * gives a plausible date.
 *
 * <p>1748764800000 in a {@code TIMESTAMP(6)} is in January 1970 as microseconds and in 2025 as
 * milliseconds, so it is read as milliseconds. 5000 is in January 1970 in every unit, and so keeps
 * the unit of the precision.
 */
final class TimeUnits {
    private static final List<ChronoUnit> FRACTIONS = List.of(MILLIS, MICROS, NANOS);
    private static final long NANOS_PER_DAY = Duration.ofDays(1).toNanos();
    private static final long FIRST_DAY = LocalDate.of(1, 1, 1).toEpochDay();
    private static final long LAST_DAY = LocalDate.of(9999, 12, 31).toEpochDay();

    /** Dates 100 to 100,000 days from 1970 are plausible. Units differ by 1,000, so one fits. */
    private static final long NEAR_DAYS = 100;

    private static final long FAR_DAYS = 1000 * NEAR_DAYS;

    /** Seconds get a narrower range, as small counts of milliseconds are common in samples. */
    private static final long SECONDS_TO_1980 = LocalDate.of(1980, 1, 1).toEpochDay() * 86_400;

    private static final long SECONDS_TO_2000 = LocalDate.of(2000, 1, 1).toEpochDay() * 86_400;
    private static final long SECONDS_TO_2100 = LocalDate.of(2100, 1, 1).toEpochDay() * 86_400;

    private TimeUnits() {}

    static ChronoUnit ofTimestamp(
            long count, int precision, String logicalName, ValueNotation notation)
            throws MalformedException {
        ChronoUnit named = named(logicalName);
        if (named != null) {
            return named;
        }
        ChronoUnit declared = ofPrecision(precision);
        return switch (notation.timestampUnit()) {
            case AUTO ->
                    notation.writer().isOurs() ? declared : plausible(count, declared, notation);
            case PRECISION -> declared;
            case S -> SECONDS;
            case MS -> MILLIS;
            case US -> MICROS;
            case NS -> NANOS;
        };
    }

    /** Days, unless the number is too large for that: then it is read as a timestamp. */
    static ChronoUnit ofDate(long count, String logicalName, ValueNotation notation)
            throws MalformedException {
        return logicalName.endsWith("Timestamp") || count > LAST_DAY || count < -LAST_DAY
                ? ofTimestamp(count, 0, logicalName, notation)
                : DAYS;
    }

    /** A count that is past the end of the day is in a finer unit. */
    static ChronoUnit ofTime(
            long count, int precision, String logicalName, ValueNotation notation) {
        ChronoUnit named = named(logicalName);
        if (named != null) {
            return named;
        } else if (notation.writer() == Writer.DEBEZIUM_MYSQL) {
            return MICROS;
        }
        ChronoUnit declared = ofPrecision(precision);
        if (days(count, declared) == 0 || notation.writer().isOurs()) {
            return declared;
        }
        return days(count, MICROS) == 0 ? MICROS : NANOS;
    }

    private static ChronoUnit plausible(long count, ChronoUnit declared, ValueNotation notation)
            throws MalformedException {
        ChronoUnit other = null;
        for (ChronoUnit unit : FRACTIONS) {
            long days = days(count, unit);
            if ((days == FIRST_DAY || days == LAST_DAY) && isStartOrEndOfDay(count, unit)) {
                // Databases use 0001-01-01 and 9999-12-31 for "always" and "never".
                return unit;
            } else if (Math.abs(days) >= NEAR_DAYS && Math.abs(days) < FAR_DAYS) {
                other = unit;
            }
        }
        if (other == null) {
            if (notation.writer().isDebezium()
                    || count < SECONDS_TO_1980
                    || count >= SECONDS_TO_2100) {
                return declared;
            } else if (count >= SECONDS_TO_2000) {
                return SECONDS;
            }
            throw ambiguous(count, declared, SECONDS, notation);
        }
        long days = days(count, declared);
        if (Math.abs(days) < FAR_DAYS || days < FIRST_DAY || days > LAST_DAY) {
            return other;
        }
        // People choose far-off dates such as 2999-12-31 at the turn of a year.
        LocalDate date = LocalDate.ofEpochDay(days);
        if (date.getDayOfYear() == 1 || date.getDayOfYear() == date.lengthOfYear()) {
            return declared;
        }
        throw ambiguous(count, declared, other, notation);
    }

    private static boolean isStartOrEndOfDay(long count, ChronoUnit unit) {
        return Math.floorMod(Duration.of(count, unit).toSeconds() + 1, 86_400) <= 1;
    }

    private static MalformedException ambiguous(
            long count, ChronoUnit one, ChronoUnit other, ValueNotation notation) {
        LocalDate oneDay = LocalDate.ofEpochDay(days(count, one));
        LocalDate otherDay = LocalDate.ofEpochDay(days(count, other));
        return notation.unclear(
                "%d may be on %s or on %s, since no schema gives its unit"
                        .formatted(count, oneDay, otherDay),
                "Set the table's '%s' to 's', 'ms', 'us' or 'ns', or to 'precision' if each column is declared with its source's"
                        .formatted(ValueNotation.TIMESTAMP_UNIT));
    }

    private static long days(long count, ChronoUnit unit) {
        return Math.floorDiv(count, NANOS_PER_DAY / unit.getDuration().toNanos());
    }

    private static ChronoUnit ofPrecision(int precision) {
        if (precision <= 3) {
            return MILLIS;
        }
        return precision <= 6 ? MICROS : NANOS;
    }

    private static @Nullable ChronoUnit named(String logicalName) {
        if (logicalName.isEmpty()) {
            return null;
        } else if (logicalName.endsWith(".Date")) {
            return DAYS;
        } else if (logicalName.contains(".Micro")) {
            return MICROS;
        } else if (logicalName.contains(".Nano")) {
            return NANOS;
        }
        return logicalName.endsWith(".Timestamp") || logicalName.endsWith(".Time") ? MILLIS : null;
    }
}
