package io.tidemark.common.json;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.time.temporal.TemporalAccessor;
import java.util.Locale;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.utils.DateTimeUtils;

/**
 * Reads dates and times: ISO text, or a number whose unit comes from the message's schema, or else
 * from the declared precision. Text with an offset is taken to UTC, and text without one as it is.
 */
final class TimeReader {
    private static final DateTimeFormatter TIMESTAMP =
            new DateTimeFormatterBuilder()
                    .parseCaseInsensitive()
                    .append(DateTimeFormatter.ISO_LOCAL_DATE_TIME)
                    .optionalStart()
                    .parseLenient()
                    .appendOffset("+HH", "Z")
                    .toFormatter(Locale.ROOT)
                    .withResolverStyle(ResolverStyle.STRICT);
    private static final int DATE_LENGTH = "2000-01-01".length();
    private static final int LAST_YEAR = 9999;

    private TimeReader() {}

    static TimestampData timestamp(JsonNode node, int precision, String logicalName) {
        LocalDateTime time =
                node.isNumber()
                        ? LocalDateTime.ofInstant(
                                Instant.EPOCH.plus(count(node), unit(precision, logicalName)),
                                ZoneOffset.UTC)
                        : parse(ValueReader.text(node).strip());
        if (time.getYear() < 0 || time.getYear() > LAST_YEAR) {
            throw new DateTimeException("out of range");
        }
        return DateTimeUtils.truncate(TimestampData.fromLocalDateTime(time), precision);
    }

    static int epochDay(JsonNode node) {
        LocalDate date =
                node.isNumber()
                        ? LocalDate.ofEpochDay(count(node))
                        : LocalDate.parse(ValueReader.text(node).strip());
        if (date.getYear() < 0 || date.getYear() > LAST_YEAR) {
            throw new DateTimeException("out of range");
        }
        return (int) date.toEpochDay();
    }

    static int msOfDay(JsonNode node, int precision, String logicalName) {
        LocalTime time =
                node.isNumber()
                        ? LocalTime.ofNanoOfDay(
                                Duration.of(count(node), unit(precision, logicalName)).toNanos())
                        : LocalTime.parse(ValueReader.text(node).strip());
        return time.get(ChronoField.MILLI_OF_DAY);
    }

    private static LocalDateTime parse(String text) {
        if (text.length() == DATE_LENGTH) {
            return LocalDate.parse(text).atStartOfDay();
        }
        TemporalAccessor parsed = TIMESTAMP.parse(text.replace(' ', 'T'));
        LocalDateTime local = LocalDateTime.from(parsed);
        return parsed.isSupported(ChronoField.OFFSET_SECONDS)
                ? local.minusSeconds(parsed.get(ChronoField.OFFSET_SECONDS))
                : local;
    }

    private static long count(JsonNode number) {
        if (!number.canConvertToLong() || !number.canConvertToExactIntegral()) {
            throw new ArithmeticException();
        }
        return number.longValue();
    }

    private static ChronoUnit unit(int precision, String logicalName) {
        if (logicalName.contains(".Micro")) {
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
