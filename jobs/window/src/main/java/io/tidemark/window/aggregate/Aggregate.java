package io.tidemark.window.aggregate;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import java.io.Serializable;

/**
 * One call of an aggregate function. Columns are places in an {@link Entry}.
 *
 * @param output the column whose value a selector gives; its own argument, or a bare column
 * @param filter the column that is 1 in the rows that count, or {@link #NO_FILTER}
 * @param parameter the percentage of a percentile, or the unit of a spread
 * @param label names it in errors
 */
public record Aggregate(
        Kind kind, Argument argument, int output, int filter, double parameter, String label)
        implements Serializable {
    public static final int NO_FILTER = -1;
    public static final int DECIMAL_PRECISION = 38;

    /** The functions. {@code count(*)} counts the event time, which is never NULL. */
    public enum Kind {
        COUNT,
        SUM,
        AVG,
        SPREAD,
        STDDEV_POP,
        STDDEV_SAMP,
        VAR_POP,
        VAR_SAMP,
        TWA,
        IRATE,
        MIN,
        MAX,
        FIRST,
        LAST,
        LAST_ROW,
        COUNT_DISTINCT,
        PERCENTILE,
        MODE;

        /** Whether its result needs all of a window's values in order, not a summary of them. */
        public boolean needsValues() {
            return this == COUNT_DISTINCT || this == PERCENTILE || this == MODE;
        }

        /** Whether its result is the value of one row. */
        public boolean selects() {
            return switch (this) {
                case MIN, MAX, FIRST, LAST, LAST_ROW, MODE -> true;
                default -> false;
            };
        }
    }

    /** The column that a function reads, and for decimals their scale. */
    public record Argument(int column, NumberKind numbers, int scale) implements Serializable {
        public double readDouble(ByteReader value) {
            return numbers.readDouble(value, scale);
        }
    }

    public static Aggregate of(Kind kind, Argument argument, String label) {
        return new Aggregate(kind, argument, argument.column(), NO_FILTER, 1, label);
    }

    /** The scale of the average of decimals of a given scale. */
    public static int averageScale(int scale) {
        return Math.max(6, scale);
    }

    public int column() {
        return argument.column();
    }

    /** Whether the function looks at a row at all. */
    public boolean takes(Entry row) {
        return (filter == NO_FILTER || row.isTrue(filter))
                && (kind == Kind.LAST_ROW || !row.isNull(column()));
    }

    Accumulator newAccumulator() {
        return switch (kind) {
            case COUNT -> new Count();
            case SUM, AVG ->
                    argument.numbers() == NumberKind.FLOATING
                            ? new FloatingSum(this)
                            : new IntegerSum(this);
            case SPREAD -> new Spread(this);
            case STDDEV_POP, STDDEV_SAMP, VAR_POP, VAR_SAMP -> new Variance(this);
            case TWA -> new TimeWeightedAverage(argument);
            case IRATE -> new InstantRate(argument);
            case MIN, MAX, FIRST, LAST, LAST_ROW -> new Selector(kind, column(), output);
            case COUNT_DISTINCT, MODE -> new EqualRuns(kind);
            case PERCENTILE -> throw new IllegalStateException("A percentile has no summary.");
        };
    }

    /**
     * Writes an overflowed result as the name of its type, where a number is expected. So the
     * window is stored and compared like any other, and only its result row is missing.
     */
    static void writeOverflow(String type, ByteWriter out) {
        out.writeText(type);
    }

    /** A result of finite values, which is infinite only if it has overflowed. */
    static void writeFinite(double result, ByteWriter out) {
        if (Double.isInfinite(result)) {
            writeOverflow("DOUBLE", out);
        } else {
            out.writeDouble(result);
        }
    }

    /** Whether its result, which is the reader's next value, is too large. */
    public boolean overflows(ByteReader result) {
        return !kind.selects() && result.seesText();
    }

    /** Reads a result that {@link #overflows}, and returns the error message. */
    public String readOverflow(ByteReader result) {
        return "%s does not fit %s. Cast its argument to a wider type, or scale it down"
                .formatted(label, result.readText());
    }
}
