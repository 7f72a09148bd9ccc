package io.tidemark.common.syntax;

import io.tidemark.common.script.Token;
import io.tidemark.common.script.TokenCursor;
import java.math.BigInteger;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;

/** Reads a time such as {@code 10m}. */
public final class DurationParser {
    private static final Map<String, IntervalLength> UNITS =
            Map.of(
                    "a", new IntervalLength(1, IntervalLength.Unit.MILLISECOND),
                    "s", new IntervalLength(1_000, IntervalLength.Unit.MILLISECOND),
                    "m", new IntervalLength(60_000, IntervalLength.Unit.MILLISECOND),
                    "h", new IntervalLength(3_600_000, IntervalLength.Unit.MILLISECOND),
                    "d", new IntervalLength(1, IntervalLength.Unit.DAY),
                    "w", new IntervalLength(7, IntervalLength.Unit.DAY),
                    "n", new IntervalLength(1, IntervalLength.Unit.MONTH),
                    "y", new IntervalLength(12, IntervalLength.Unit.MONTH));
    private static final Duration LONGEST = Duration.ofDays(365_000);
    private static final String FORM =
            "a time, which is a whole number and one of the units a (ms), s, m, h, d and w, such as"
                    + " 10m";

    private DurationParser() {}

    public static long readMs(TokenCursor cursor) {
        Token start = cursor.peek();
        IntervalLength length = read(cursor);
        if (length.unit() == IntervalLength.Unit.MONTH) {
            throw start.error("only an INTERVAL counts in months or years. Write days, as in 30d.");
        }
        return length.fixedMs();
    }

    static IntervalLength read(TokenCursor cursor) {
        if (cursor.sees("-")) {
            throw cursor.error("a time cannot be negative. Remove the minus sign.");
        }
        Token number = cursor.expect(Token.Kind.NUMBER, FORM);
        Token unit = cursor.atEnd() ? number : cursor.next();
        IntervalLength one = UNITS.get(unit.sql().toLowerCase(Locale.ROOT));
        if (one == null || !number.value().matches("\\d+")) {
            throw number.error("expected " + FORM + ".");
        }
        BigInteger most = BigInteger.valueOf(LONGEST.toMillis() / one.shortestMs());
        if (new BigInteger(number.value()).compareTo(most) > 0) {
            throw number.error(
                    "this time is longer than " + LONGEST.toDays() + " days. Shorten it.");
        }
        return new IntervalLength(one.amount() * Long.parseLong(number.value()), one.unit());
    }
}
