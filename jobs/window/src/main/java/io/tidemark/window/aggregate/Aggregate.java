package io.tidemark.window.aggregate;

import io.tidemark.common.error.Refusal;
import java.io.Serializable;

/**
 * One call of an aggregate function.
 *
 * @param column where its argument stands in an {@link Entry}
 * @param label names it in errors
 */
public record Aggregate(Kind kind, int column, Numbers numbers, int scale, String label)
        implements Serializable {
    /** The functions. {@code count(*)} counts the event time, which is never NULL. */
    public enum Kind {
        COUNT,
        SUM,
        AVG,
        MIN,
        MAX,
        FIRST,
        LAST,
        LAST_ROW
    }

    /** What kind of number the argument of a sum or an average is. */
    public enum Numbers {
        NONE,
        INTEGER,
        DECIMAL,
        FLOATING
    }

    public static final int DECIMAL_PRECISION = 38;

    /** The scale of the average of decimals of a given scale. */
    public static int averageScale(int scale) {
        return Math.max(6, scale);
    }

    Accumulator newAccumulator() {
        return switch (kind) {
            case COUNT -> new Count(column);
            case SUM, AVG ->
                    numbers == Numbers.FLOATING ? new FloatingSum(this) : new IntegerSum(this);
            case MIN, MAX, FIRST, LAST, LAST_ROW -> new Selector(this);
        };
    }

    Refusal overflow(String type) {
        return new Refusal(
                label
                        + " does not fit "
                        + type
                        + ". Cast its argument to a wider type, or scale it down.");
    }
}
