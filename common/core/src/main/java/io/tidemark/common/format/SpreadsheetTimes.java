package io.tidemark.common.format;

import static java.time.temporal.ChronoField.NANO_OF_SECOND;
import static java.time.temporal.ChronoField.OFFSET_SECONDS;
import static java.util.Objects.requireNonNullElse;

import io.tidemark.common.format.ValueNotation.DateOrder;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads dates and times as spreadsheets and people spell them. An offset is applied to give UTC.
 */
final class SpreadsheetTimes {
    private static final DateTimeFormatter SECONDS =
            finish(start().appendPattern(":ss").appendFraction(NANO_OF_SECOND, 0, 9, true));

    private static final DateTimeFormatter TIME =
            finish(
                    start().appendOptional(finish(clock("h:mm").appendPattern("[ ]a")))
                            .appendOptional(finish(clock("H:mm")))
                            .appendPattern("[ ]")
                            .appendOptional(utc("UTC"))
                            .appendOptional(utc("GMT"))
                            .appendOptional(
                                    finish(start().parseLenient().appendOffset("+HH", "Z"))));

    private static final DateTimeFormatter DAY_FIRST = withTime("[d/M/uuuu][d.M.uuuu][d-M-uuuu]");
    private static final DateTimeFormatter MONTH_FIRST = withTime("[M/d/uuuu][M-d-uuuu]");
    private static final DateTimeFormatter UNMISTAKABLE =
            withTime(
                    "[EEEE ][EEE ][uuuu/M/d][uuuu-M-d][uuuu.M.d][uuuu年M月d日]"
                            + "[d-MMM-uuuu][d/MMM/uuuu][d MMMM uuuu][d MMM uuuu]"
                            + "[MMMM d uuuu][MMM d uuuu]");

    private static final Pattern YEAR_LAST = Pattern.compile("(\\d\\d?)([-/.])(\\d\\d?)\\2\\d{4}");
    private static final Pattern SHORT_YEAR =
            Pattern.compile("\\d\\d?([-/. ])(\\d\\d?|\\p{Alpha}{3,9})\\1\\d\\d(?!\\d)");
    private static final Pattern GAP = Pattern.compile(",?\\h++");

    private SpreadsheetTimes() {}

    private static DateTimeFormatterBuilder start() {
        return new DateTimeFormatterBuilder().parseCaseInsensitive();
    }

    private static DateTimeFormatter finish(DateTimeFormatterBuilder format) {
        return format.toFormatter(Locale.US).withResolverStyle(ResolverStyle.STRICT);
    }

    private static DateTimeFormatterBuilder clock(String hoursAndMinutes) {
        return start().appendPattern(hoursAndMinutes).appendOptional(SECONDS);
    }

    private static DateTimeFormatter utc(String name) {
        return finish(start().appendText(OFFSET_SECONDS, Map.of(0L, name)));
    }

    private static DateTimeFormatter withTime(String dates) {
        return finish(
                start().appendPattern(dates)
                        .appendOptional(finish(start().appendLiteral(' ').append(TIME))));
    }

    /**
     * Returns the time in UTC. Throws {@link DateTimeException} for text that is no date.
     *
     * @param zone the zone of text without an offset
     */
    static LocalDateTime parse(String spelt, ZoneId zone, ValueNotation notation)
            throws MalformedException {
        String text = GAP.matcher(spelt).replaceAll(" ");
        Matcher numbers = YEAR_LAST.matcher(text);
        if (!numbers.lookingAt()) {
            Matcher shortYear = SHORT_YEAR.matcher(text);
            if (shortYear.lookingAt()) {
                throw new MalformedException(
                        "the date "
                                + shortYear.group()
                                + " does not give its century. Write the year with four digits");
            }
            return parse(text, UNMISTAKABLE, zone);
        } else if (notation.dateOrder() != DateOrder.AUTO) {
            return parse(
                    text, notation.dateOrder() == DateOrder.DMY ? DAY_FIRST : MONTH_FIRST, zone);
        }
        int first = Integer.parseInt(numbers.group(1));
        int second = Integer.parseInt(numbers.group(3));
        if (first > 12 || first == second || numbers.group(2).equals(".")) {
            return parse(text, DAY_FIRST, zone);
        }
        LocalDateTime monthFirst = parse(text, MONTH_FIRST, zone);
        if (second > 12) {
            return monthFirst;
        }
        // Rejecting these alone would leave a table without the first twelve days of each month.
        throw notation.unclear(
                        "the date " + numbers.group() + " may start with its day or with its month",
                        "Set the table's '" + ValueNotation.DATE_ORDER + "' to 'dmy' or 'mdy'")
                .stoppingSource();
    }

    private static LocalDateTime parse(String text, DateTimeFormatter format, ZoneId zone) {
        TemporalAccessor parts = format.parse(text);
        LocalTime time = parts.query(TemporalQueries.localTime());
        ZoneOffset offset = parts.query(TemporalQueries.offset());
        if (time == null && offset != null) {
            throw new DateTimeException("an offset without a time");
        }
        return IsoTimes.inUtc(
                LocalDate.from(parts).atTime(requireNonNullElse(time, LocalTime.MIDNIGHT)),
                offset == null ? zone : offset);
    }

    static LocalTime timeOfDay(String spelt) {
        TemporalAccessor parts = TIME.parse(GAP.matcher(spelt).replaceAll(" "));
        ZoneOffset offset = parts.query(TemporalQueries.offset());
        return LocalTime.from(parts).minusSeconds(offset == null ? 0 : offset.getTotalSeconds());
    }
}
