package io.tidemark.common.format;

import static org.apache.commons.lang3.StringUtils.rightPad;

import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads the spellings of ISO 8601: calendar, week and ordinal dates, with or without separators,
 * and a time after a {@code T}, a space, or GoldenGate's colon. An offset is applied to give UTC.
 */
public final class IsoTimes {
    private static final Pattern TIMESTAMP =
            Pattern.compile(
                    "(?<year>\\d{4})(?<dash>-?)(?:(?<month>\\d\\d)\\k<dash>(?<day>\\d\\d)|W(?<week>\\d\\d)\\k<dash>(?<weekday>\\d)|(?<ordinal>\\d{3}))(?:[T"
                        + " :](?<hour>\\d\\d)(?:(?<colon>:?)(?<minute>\\d\\d)(?:\\k<colon>(?<second>\\d\\d)(?:[.,](?<fraction>\\d{1,9})\\d*)?)?)?"
                        + " ?(?<zone>Z|UTC|GMT|(?<offset>[+-]\\d\\d(?::?\\d\\d){0,2}))?|(?<utcDay>Z))?",
                    Pattern.CASE_INSENSITIVE);

    /** A date of this century or the last, perhaps with a time, in digits alone. */
    private static final Pattern COMPACT =
            Pattern.compile("(19|20)\\d\\d(0[1-9]|1[0-2])(0[1-9]|[12]\\d|3[01])(\\d{4}|\\d{6})?");

    /** The usual form, which skips the regex. A zero matches any digit, and the space also a T. */
    private static final String PLAIN = "0000-00-00 00:00:00.000000000";

    private static final int FRACTION_AT = PLAIN.indexOf('.') + 1;

    private IsoTimes() {}

    /**
     * As in {@code 2025-06-01 08:00:00.5}. A {@link DateTimeFormatter} would take longer than the
     * rest of a message.
     */
    static String format(LocalDateTime time) {
        if (time.getYear() < 0 || time.getYear() > 9999) {
            return time.toLocalDate() + " " + DateTimeFormatter.ISO_LOCAL_TIME.format(time);
        }
        char[] text = PLAIN.toCharArray();
        putDigits(time.getYear(), text, 4);
        putDigits(time.getMonthValue(), text, 7);
        putDigits(time.getDayOfMonth(), text, 10);
        putDigits(time.getHour(), text, 13);
        putDigits(time.getMinute(), text, 16);
        putDigits(time.getSecond(), text, 19);
        putDigits(time.getNano(), text, text.length);
        int end = text.length;
        while (text[end - 1] == '0') {
            end--;
        }
        return new String(text, 0, end == FRACTION_AT ? end - 1 : end);
    }

    private static void putDigits(int number, char[] text, int end) {
        for (int left = number, at = end - 1; left > 0; left /= 10, at--) {
            text[at] = (char) ('0' + left % 10);
        }
    }

    /** Whether digits spell a date such as 20240229, which is never read as an epoch count. */
    static boolean isCompactDate(String digits) {
        return COMPACT.matcher(digits).matches();
    }

    /** Throws {@link DateTimeException} for any other text. */
    public static LocalDateTime parse(String text) {
        return parse(text, ZoneOffset.UTC);
    }

    /** Returns the time in UTC. Text without an offset is taken to be in {@code zone}. */
    public static LocalDateTime parse(String text, ZoneId zone) {
        int end = text.endsWith("Z") ? text.length() - 1 : text.length();
        return isPlain(text, end)
                ? inUtc(parsePlain(text, end), end < text.length() ? ZoneOffset.UTC : zone)
                : parseAny(text, zone);
    }

    static LocalDateTime inUtc(LocalDateTime time, ZoneId zone) {
        return zone.equals(ZoneOffset.UTC)
                ? time
                : LocalDateTime.ofInstant(time.atZone(zone).toInstant(), ZoneOffset.UTC);
    }

    private static boolean isPlain(String text, int end) {
        if (end < FRACTION_AT - 1 || end == FRACTION_AT || end > PLAIN.length()) {
            return false;
        }
        for (int i = 0; i < end; i++) {
            char wanted = PLAIN.charAt(i);
            char found = text.charAt(i);
            if (wanted == '0'
                    ? found < '0' || found > '9'
                    : found != wanted && !(wanted == ' ' && found == 'T')) {
                return false;
            }
        }
        return true;
    }

    private static LocalDateTime parsePlain(String text, int end) {
        int nanos = digits(text, FRACTION_AT, end);
        for (int i = Math.max(end, FRACTION_AT); nanos != 0 && i < PLAIN.length(); i++) {
            nanos *= 10;
        }
        return LocalDateTime.of(
                digits(text, 0, 4),
                digits(text, 5, 7),
                digits(text, 8, 10),
                digits(text, 11, 13),
                digits(text, 14, 16),
                digits(text, 17, 19),
                nanos);
    }

    private static int digits(String text, int from, int to) {
        int number = 0;
        for (int i = from; i < to; i++) {
            number = number * 10 + text.charAt(i) - '0';
        }
        return number;
    }

    public static LocalDateTime parseAny(String text, ZoneId zone) {
        Matcher parts = TIMESTAMP.matcher(text);
        if (!parts.matches()) {
            throw new DateTimeException("not ISO 8601");
        }
        int hour = number(parts, "hour");
        int nanos =
                Integer.parseInt(rightPad(Objects.toString(parts.group("fraction"), ""), 9, '0'));
        String offset = parts.group("offset");
        LocalDateTime time =
                date(parts).atTime(hour, number(parts, "minute"), number(parts, "second"), nanos);
        if (offset != null) {
            return inUtc(time, ZoneOffset.of(offset));
        }
        return parts.group("zone") == null && parts.group("utcDay") == null
                ? inUtc(time, zone)
                : time;
    }

    private static LocalDate date(Matcher parts) {
        int year = number(parts, "year");
        if (parts.group("month") != null) {
            return LocalDate.of(year, number(parts, "month"), number(parts, "day"));
        } else if (parts.group("ordinal") != null) {
            return LocalDate.ofYearDay(year, number(parts, "ordinal"));
        }
        return LocalDate.parse(
                parts.group("year") + "-W" + parts.group("week") + "-" + parts.group("weekday"),
                DateTimeFormatter.ISO_WEEK_DATE);
    }

    private static int number(Matcher parts, String name) {
        String digits = parts.group(name);
        return digits == null ? 0 : Integer.parseInt(digits);
    }
}
