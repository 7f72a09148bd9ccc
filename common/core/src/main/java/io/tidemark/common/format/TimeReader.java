package io.tidemark.common.format;

import static io.tidemark.common.format.RowReader.NO_SCHEMA;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidemark.common.change.TableShape;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.util.OptionalLong;
import java.util.regex.Pattern;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.apache.flink.table.utils.DateTimeUtils;
import org.jspecify.annotations.Nullable;

/**
 * Reads dates and times from text, or from a number in one of the {@link TimeUnits}. Text with an
 * offset is converted to UTC. Text without one is converted only for a {@code TIMESTAMP_LTZ} in a
 * table with a {@code time-zone}.
 */
public final class TimeReader {
    private static final Pattern ZERO_DATE = Pattern.compile("0000-00-00([ T]00:00:00(\\.0+)?Z?)?");
    private static final Pattern COUNT = Pattern.compile("-?\\d{1,19}|\\d{10}\\.\\d{1,9}");
    private static final int LAST_YEAR = 9999;
    private static final long LAST_MS = Instant.parse("9999-12-31T23:59:59.999Z").toEpochMilli();

    private TimeReader() {}

    /** MySQL's way to say that there is no date. */
    static boolean isZeroDate(JsonNode node, LogicalType type) {
        return (TableShape.isTimestamp(type) || type.is(LogicalTypeRoot.DATE))
                && node.isTextual()
                && node.textValue().startsWith("0000")
                && ZERO_DATE.matcher(node.textValue()).matches();
    }

    static TimestampData timestamp(
            JsonNode node, LogicalType type, String logicalName, ValueNotation notation)
            throws MalformedException {
        int precision = LogicalTypeChecks.getPrecision(type);
        ZoneId zone =
                notation.zone() != null && type.is(LogicalTypeRoot.TIMESTAMP_WITH_LOCAL_TIME_ZONE)
                        ? notation.zone()
                        : ZoneOffset.UTC;
        BigDecimal count = countIn(node);
        TimestampData time =
                TimestampData.fromLocalDateTime(
                        count == null
                                ? parse(ValueReader.text(node), zone, notation)
                                : sinceEpoch(
                                        count,
                                        TimeUnits.ofTimestamp(
                                                whole(count), precision, logicalName, notation)));
        // Flink truncates by way of text.
        return precision >= 3 && time.getNanoOfMillisecond() == 0
                ? time
                : DateTimeUtils.truncate(time, precision);
    }

    /** Takes a timestamp too, if it is midnight. */
    static int epochDay(JsonNode node, String logicalName, ValueNotation notation)
            throws MalformedException {
        BigDecimal count = countIn(node);
        LocalDateTime time =
                count == null
                        ? parse(ValueReader.text(node), ZoneOffset.UTC, notation)
                        : sinceEpoch(count, TimeUnits.ofDate(whole(count), logicalName, notation));
        if (!time.toLocalTime().equals(LocalTime.MIDNIGHT)) {
            throw new DateTimeException("not a whole day");
        }
        return (int) time.toLocalDate().toEpochDay();
    }

    /**
     * Reads an envelope's time, such as {@code ts_ms}. Empty if unreadable: the row still counts.
     */
    public static OptionalLong stampMs(JsonNode node, int unitMs) {
        try {
            long epochMs;
            if (node.isLong() || node.isInt()) {
                epochMs = Math.multiplyExact(node.longValue(), unitMs);
            } else if (node.isTextual() && node.textValue().contains(":")) {
                LocalDateTime time = IsoTimes.parse(node.textValue().strip());
                epochMs = time.toInstant(ZoneOffset.UTC).toEpochMilli();
            } else {
                BigDecimal count = ValueReader.number(node, NO_SCHEMA);
                epochMs =
                        count.multiply(BigDecimal.valueOf(unitMs)).toBigInteger().longValueExact();
            }
            return epochMs >= 0 && epochMs <= LAST_MS
                    ? OptionalLong.of(epochMs)
                    : OptionalLong.empty();
        } catch (ArithmeticException | IllegalArgumentException | DateTimeException e) {
            return OptionalLong.empty();
        }
    }

    /** Null if the value is not a count since 1970. */
    private static @Nullable BigDecimal countIn(JsonNode node) {
        if (node.isNumber()) {
            return ValueReader.number(node, NO_SCHEMA);
        }
        String text = ValueReader.text(node).strip();
        return text.indexOf(':') < 0
                        && COUNT.matcher(text).matches()
                        && !IsoTimes.isCompactDate(text)
                ? new BigDecimal(text)
                : null;
    }

    private static long whole(BigDecimal count) {
        return count.setScale(0, RoundingMode.DOWN).longValueExact();
    }

    /** Returns the time in UTC. Text without an offset is taken to be in {@code zone}. */
    static LocalDateTime parse(String text, ZoneId zone, ValueNotation notation)
            throws MalformedException {
        LocalDateTime time;
        try {
            time = IsoTimes.parse(text.strip(), zone);
        } catch (DateTimeException notIso) {
            time = SpreadsheetTimes.parse(text.strip(), zone, notation);
        }
        return inRange(time);
    }

    /** Only seconds may have a fraction. */
    private static LocalDateTime sinceEpoch(BigDecimal count, ChronoUnit unit) {
        Instant time =
                unit == ChronoUnit.SECONDS
                        ? Instant.EPOCH
                                .plusSeconds(whole(count))
                                .plusNanos(whole(count.remainder(BigDecimal.ONE).movePointRight(9)))
                        : Instant.EPOCH.plus(count.longValueExact(), unit);
        return inRange(LocalDateTime.ofInstant(time, ZoneOffset.UTC));
    }

    private static LocalDateTime inRange(LocalDateTime time) {
        if (time.getYear() < 0 || time.getYear() > LAST_YEAR) {
            throw new DateTimeException("out of range");
        }
        return time;
    }

    static int msOfDay(JsonNode node, int precision, String logicalName, ValueNotation notation) {
        if (!node.isNumber()) {
            return SpreadsheetTimes.timeOfDay(ValueReader.text(node).strip())
                    .get(ChronoField.MILLI_OF_DAY);
        }
        long count = ValueReader.number(node, NO_SCHEMA).longValueExact();
        Duration time =
                Duration.of(count, TimeUnits.ofTime(count, precision, logicalName, notation));
        return LocalTime.ofNanoOfDay(time.toNanos()).get(ChronoField.MILLI_OF_DAY);
    }
}
