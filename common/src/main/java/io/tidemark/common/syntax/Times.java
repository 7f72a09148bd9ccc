package io.tidemark.common.syntax;

import io.tidemark.common.script.Token;
import io.tidemark.common.script.TokenCursor;
import java.math.BigInteger;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;

/** Reads a time such as {@code 10m}. */
final class Times {
    private static final Map<String, Duration> UNITS =
            Map.of(
                    "a",
                    Duration.ofMillis(1),
                    "s",
                    Duration.ofSeconds(1),
                    "m",
                    Duration.ofMinutes(1),
                    "h",
                    Duration.ofHours(1),
                    "d",
                    Duration.ofDays(1),
                    "w",
                    Duration.ofDays(7));
    private static final Duration LONGEST = Duration.ofDays(365_000);
    private static final String FORM =
            "a time, which is a whole number and one of the units a (ms), s, m, h, d and w, such as"
                    + " 10m";

    private Times() {}

    static long readMs(TokenCursor cursor) {
        Token number = cursor.expect(Token.Kind.NUMBER, FORM);
        Token unit = cursor.atEnd() ? number : cursor.next();
        if (unit.is("n") || unit.is("y")) {
            throw StreamParser.unsupported(number, "a time in months or years", "Use days.");
        }
        Duration length = UNITS.get(unit.sql().toLowerCase(Locale.ROOT));
        if (length == null || !number.value().matches("\\d+")) {
            throw number.error("expected " + FORM + ".");
        }
        if (new BigInteger(number.value()).compareTo(BigInteger.valueOf(LONGEST.dividedBy(length)))
                > 0) {
            throw number.error(
                    "this time is longer than " + LONGEST.toDays() + " days. Shorten it.");
        }
        return length.toMillis() * Long.parseLong(number.value());
    }
}
