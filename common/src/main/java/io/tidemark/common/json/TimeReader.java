package io.tidemark.common.json;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.tidemark.common.change.TableShape;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.util.OptionalLong;
import java.util.regex.Pattern;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.utils.DateTimeUtils;

/**
 * Reads dates and times: ISO text, or a number whose unit comes from the message's schema, or else
 * from the declared precision. Text with an offset is taken to UTC, and text without one as it is.
 */
final class TimeReader {
    private static final Pattern ZERO_DATE = Pattern.compile("0000-00-00([ T]00:00:00(\\.0+)?Z?)?");
    private static final Pattern INTEGER = Pattern.compile("-?\\d{1,19}");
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

    static TimestampData timestamp(JsonNode node, int precision, String logicalName) {
        TimestampData time =
                TimestampData.fromLocalDateTime(read(node, unit(precision, logicalName)));
        // Flink truncates by way of text.
        return precision >= 3 && time.getNanoOfMillisecond() == 0
                ? time
                : DateTimeUtils.truncate(time, precision);
    }

    /** Takes a timestamp too, if it is midnight. */
    static int epochDay(JsonNode node, String logicalName) {
        LocalDateTime time =
                read(
                        node,
                        logicalName.endsWith("Timestamp") ? unit(0, logicalName) : ChronoUnit.DAYS);
        if (!time.toLocalTime().equals(LocalTime.MIDNIGHT)) {
            throw new DateTimeException("not a whole day");
        }
        return (int) time.toLocalDate().toEpochDay();
    }

    /** An envelope's own time. Empty if it is unreadable, which is no reason to lose the row. */
    static OptionalLong stampMs(JsonNode node, int unitMs) {
        try {
            long epochMs;
            if (node.isLong() || node.isInt()) {
                epochMs = Math.multiplyExact(node.longValue(), unitMs);
            } else if (node.isTextual() && node.textValue().contains(":")) {
                epochMs =
                        IsoTimes.parse(node.textValue().strip())
                                .toInstant(ZoneOffset.UTC)
                                .toEpochMilli();
            } else {
                epochMs =
                        ValueReader.number(node, MissingNode.getInstance())
                                .multiply(BigDecimal.valueOf(unitMs))
                                .toBigInteger()
                                .longValueExact();
            }
            return epochMs >= 0 && epochMs <= LAST_MS
                    ? OptionalLong.of(epochMs)
                    : OptionalLong.empty();
        } catch (ArithmeticException | IllegalArgumentException | DateTimeException e) {
            return OptionalLong.empty();
        }
    }

    private static LocalDateTime read(JsonNode node, ChronoUnit unit) {
        LocalDateTime time;
        if (node.isNumber()) {
            time = sinceEpoch(count(node), unit);
        } else {
            String text = ValueReader.text(node).strip();
            time =
                    text.indexOf(':') < 0
                                    && INTEGER.matcher(text).matches()
                                    && !IsoTimes.isCompactDate(text)
                            ? sinceEpoch(Long.parseLong(text), unit)
                            : IsoTimes.parse(text);
        }
        if (time.getYear() < 0 || time.getYear() > LAST_YEAR) {
            throw new DateTimeException("out of range");
        }
        return time;
    }

    private static LocalDateTime sinceEpoch(long count, ChronoUnit unit) {
        return LocalDateTime.ofInstant(Instant.EPOCH.plus(count, unit), ZoneOffset.UTC);
    }

    static int msOfDay(JsonNode node, int precision, String logicalName) {
        LocalTime time =
                node.isNumber()
                        ? LocalTime.ofNanoOfDay(
                                Duration.of(count(node), unit(precision, logicalName)).toNanos())
                        : LocalTime.parse(ValueReader.text(node).strip());
        return time.get(ChronoField.MILLI_OF_DAY);
    }

    private static long count(JsonNode number) {
        return number.isLong()
                ? number.longValue()
                : ValueReader.number(number, MissingNode.getInstance()).longValueExact();
    }

    private static ChronoUnit unit(int precision, String logicalName) {
        if (logicalName.endsWith(".Date")) {
            return ChronoUnit.DAYS;
        } else if (logicalName.contains(".Micro")) {
            return ChronoUnit.MICROS;
        } else if (logicalName.contains(".Nano")) {
            return ChronoUnit.NANOS;
        } else if (logicalName.endsWith(".Timestamp")
                || logicalName.endsWith(".Time")
                || precision <= 3) {
            return ChronoUnit.MILLIS;
        }
        return precision <= 6 ? ChronoUnit.MICROS : ChronoUnit.NANOS;
    }
}
