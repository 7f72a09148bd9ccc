package io.tidemark.common.syntax;

import io.tidemark.common.script.Token;
import io.tidemark.common.script.TokenCursor;
import io.tidemark.common.syntax.WindowClause.Fill;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Parses the window at the end of a {@code CREATE STREAM}. */
final class WindowParser {
    /** A late row corrects each of its windows, so their number is bounded. */
    private static final int MAX_WINDOWS_PER_ROW = 100_000;

    private final TokenCursor cursor;
    private List<Token> time = List.of();

    WindowParser(TokenCursor cursor) {
        this.cursor = cursor;
    }

    /** Null if no window starts at the cursor. */
    @Nullable WindowClause parse() {
        WindowClause window = kind();
        if (window != null) {
            readOn();
        }
        return window;
    }

    /** The column that {@code ON} or a session has named, if any. */
    TimeChoice time() {
        return TimeChoice.of(time);
    }

    private void readOn() {
        if (cursor.accept("ON")) {
            List<Token> column = cursor.path("the event time's column");
            if (!time.isEmpty()
                    && !TimeChoice.of(column).name().value().equals(time().name().value())) {
                throw column.get(0)
                        .error(
                                "this window already goes by "
                                        + time().name()
                                        + ". Name one event time.");
            }
            time = column;
        }
    }

    private @Nullable WindowClause kind() {
        if (cursor.accept("INTERVAL")) {
            return interval();
        } else if (cursor.accept("SESSION")) {
            return session();
        } else if (cursor.accept("STATE_WINDOW")) {
            cursor.expect("(");
            List<Token> value = cursor.expression(at -> at.sees(")") || at.sees(","));
            cursor.expect(")");
            return new WindowClause.State(value);
        } else if (cursor.accept("COUNT_WINDOW")) {
            return count();
        } else if (cursor.accept("EVENT_WINDOW")) {
            return conditions();
        }
        return null;
    }

    private WindowClause interval() {
        cursor.expect("(");
        Token sizeAt = cursor.peek();
        IntervalLength size = DurationParser.read(cursor);
        if (size.amount() == 0) {
            throw sizeAt.error("a window's size must be above zero. Write, say, INTERVAL(10m).");
        }
        IntervalLength offset = cursor.accept(",") ? offset(size) : IntervalLength.ZERO;
        cursor.expect(")");
        readOn();
        IntervalLength step = cursor.accept("SLIDING") ? step(size) : size;
        readOn();
        return new WindowClause.Interval(size, offset, step, cursor.sees("FILL") ? fill() : null);
    }

    private IntervalLength offset(IntervalLength size) {
        Token at = cursor.peek();
        IntervalLength offset = DurationParser.read(cursor);
        if (offset.months() > 0 && size.months() == 0) {
            throw at.error(
                    "only a window of months or years takes an offset in months. Write days.");
        }
        if (offset.shortestMs() >= size.shortestMs()) {
            throw at.error("the offset must be less than the window's size. Shorten it.");
        }
        return offset;
    }

    private IntervalLength step(IntervalLength size) {
        cursor.expect("(");
        Token at = cursor.peek();
        IntervalLength step = DurationParser.read(cursor);
        cursor.expect(")");
        if (step.amount() > 0 && (step.months() > 0) != (size.months() > 0)) {
            throw at.error(
                    "months differ in length, so the size and the step must both be in months or"
                            + " years, or neither. Write, say, INTERVAL(3n) SLIDING(1n) or"
                            + " INTERVAL(30d) SLIDING(1d).");
        }
        checkStep(at, size.shortestMs(), step.shortestMs());
        return step;
    }

    static void checkStep(Token at, long size, long step) {
        if (step == 0) {
            throw at.error("a step must be above zero. Lengthen it, or leave it out.");
        }
        if (step > size) {
            throw at.error(
                    "the step is larger than the window, so some rows would fall in no window."
                            + " Shorten the step, or lengthen the window.");
        }
        if ((size - 1) / step >= MAX_WINDOWS_PER_ROW) {
            throw at.error(
                    "each row would fall in more than "
                            + MAX_WINDOWS_PER_ROW
                            + " windows. Lengthen the step.");
        }
    }

    private @Nullable Fill fill() {
        Token keyword = cursor.next();
        cursor.expect("(");
        if (cursor.accept("NONE", ")")) {
            return null;
        }
        Fill.Mode mode =
                switch (cursor.peek().upperCase()) {
                    case "NULL", "NULL_F" -> Fill.Mode.NULL;
                    case "PREV" -> Fill.Mode.PREV;
                    case "NEXT" -> Fill.Mode.NEXT;
                    case "LINEAR" -> Fill.Mode.LINEAR;
                    case "VALUE", "VALUE_F" -> Fill.Mode.VALUE;
                    default -> throw cursor.expected("NONE, NULL, PREV, NEXT, LINEAR or VALUE");
                };
        cursor.next();
        List<List<Token>> values = new ArrayList<>();
        while (mode == Fill.Mode.VALUE && cursor.accept(",")) {
            values.add(cursor.expression(at -> at.sees(",") || at.sees(")")));
        }
        cursor.expect(")");
        return new Fill(keyword, mode, values);
    }

    private WindowClause session() {
        cursor.expect("(");
        time = cursor.path("the event time's column");
        cursor.expect(",");
        Token gap = cursor.peek();
        long gapMs = DurationParser.readMs(cursor);
        if (gapMs == 0) {
            throw gap.error("a session's gap must be above zero. Write, say, SESSION(ts, 30s).");
        }
        cursor.expect(")");
        return new WindowClause.Session(gapMs);
    }

    private WindowClause count() {
        cursor.expect("(");
        int rows = rows();
        int step = rows;
        if (cursor.accept(",")) {
            Token at = cursor.peek();
            step = rows();
            checkStep(at, rows, step);
        }
        cursor.expect(")");
        return new WindowClause.Count(rows, step);
    }

    private int rows() {
        if (cursor.atEnd() || !cursor.peek().sql().matches("0*[1-9]\\d{0,8}")) {
            throw cursor.expected("a number of rows above zero and below a billion");
        }
        return Integer.parseInt(cursor.next().value());
    }

    private WindowClause conditions() {
        cursor.expect("START");
        cursor.expect("WITH");
        List<Token> start = cursor.expression(at -> at.sees("END", "WITH"));
        if (!cursor.accept("END", "WITH")) {
            throw cursor.expected("END WITH and a condition");
        }
        return new WindowClause.Conditions(
                start,
                cursor.expression(
                        at ->
                                at.sees("FILL", "(")
                                        || at.sees("ON")
                                        || StreamParser.startsClause(at)));
    }
}
