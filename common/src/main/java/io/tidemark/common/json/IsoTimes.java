package io.tidemark.common.json;

import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads the spellings of ISO 8601: calendar, week and ordinal dates, with or without separators,
 * and a time after a {@code T}, a space, or GoldenGate's colon. An offset is applied to give UTC.
 */
final class IsoTimes {
    private static final Pattern TIMESTAMP =
            Pattern.compile(
                    "(?<year>\\d{4})(?<dash>-?)(?:(?<month>\\d\\d)\\k<dash>(?<day>\\d\\d)|W(?<week>\\d\\d)\\k<dash>(?<weekday>\\d)|(?<ordinal>\\d{3}))(?:[T"
                        + " :](?<hour>\\d\\d)(?:(?<colon>:?)(?<minute>\\d\\d)(?:\\k<colon>(?<second>\\d\\d)(?:[.,](?<fraction>\\d{1,9})\\d*)?)?)?"
                        + " ?(?:Z|UTC|GMT|(?<offset>[+-]\\d\\d(?::?\\d\\d){0,2}))?)?",
                    Pattern.CASE_INSENSITIVE);

    /** A date of this century or the last, perhaps with a time, in digits alone. */
    private static final Pattern COMPACT =
            Pattern.compile("(19|20)\\d\\d(0[1-9]|1[0-2])(0[1-9]|[12]\\d|3[01])(\\d{4}|\\d{6})?");

    private IsoTimes() {}

    /** Such text is never taken for a count since 1970. */
    static boolean isCompactDate(String digits) {
        return COMPACT.matcher(digits).matches();
    }

    /** Throws {@link DateTimeException} for any other text. */
    static LocalDateTime parse(String text) {
        Matcher parts = TIMESTAMP.matcher(text);
        if (!parts.matches()) {
            throw new DateTimeException("not ISO 8601");
        }
        String fraction = parts.group("fraction");
        String offset = parts.group("offset");
        return date(parts)
                .atTime(
                        number(parts, "hour"),
                        number(parts, "minute"),
                        number(parts, "second"),
                        fraction == null
                                ? 0
                                : Integer.parseInt(fraction + "0".repeat(9 - fraction.length())))
                .minusSeconds(offset == null ? 0 : ZoneOffset.of(offset).getTotalSeconds());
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
