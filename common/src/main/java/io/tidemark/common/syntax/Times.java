package io.tidemark.common.syntax;

import io.tidemark.common.script.Token;
import io.tidemark.common.script.TokenCursor;
import java.math.BigInteger;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;

/** Reads a time such as {@code 10m}. */
public final class Times {
    private static final Map<String, Length> UNITS =
            Map.of(
                    "a", new Length(1, Length.Unit.MILLISECOND),
                    "s", new Length(1_000, Length.Unit.MILLISECOND),
                    "m", new Length(60_000, Length.Unit.MILLISECOND),
                    "h", new Length(3_600_000, Length.Unit.MILLISECOND),
                    "d", new Length(1, Length.Unit.DAY),
                    "w", new Length(7, Length.Unit.DAY),
                    "n", new Length(1, Length.Unit.MONTH),
                    "y", new Length(12, Length.Unit.MONTH));
    private static final Duration LONGEST = Duration.ofDays(365_000);
    private static final String FORM =
            "a time, which is a whole number and one of the units a (ms), s, m, h, d and w, such as"
                    + " 10m";

    private Times() {}

    public static long readMs(TokenCursor cursor) {
        Token start = cursor.peek();
        Length length = read(cursor);
        if (length.unit() == Length.Unit.MONTH) {
            throw start.error("only an INTERVAL counts in months or years. Write days, as in 30d.");
        }
        return length.fixedMs();
    }

    static Length read(TokenCursor cursor) {
        if (cursor.sees("-")) {
            throw cursor.peek().error("a time cannot be negative. Remove the minus sign.");
        }
        Token number = cursor.expect(Token.Kind.NUMBER, FORM);
        Token unit = cursor.atEnd() ? number : cursor.next();
        Length one = UNITS.get(unit.sql().toLowerCase(Locale.ROOT));
        if (one == null || !number.value().matches("\\d+")) {
            throw number.error("expected " + FORM + ".");
        }
        BigInteger most = BigInteger.valueOf(LONGEST.toMillis() / one.shortestMs());
        if (new BigInteger(number.value()).compareTo(most) > 0) {
            throw number.error(
                    "this time is longer than " + LONGEST.toDays() + " days. Shorten it.");
        }
        return new Length(one.amount() * Long.parseLong(number.value()), one.unit());
    }
}
