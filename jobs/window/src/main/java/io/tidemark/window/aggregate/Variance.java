package io.tidemark.window.aggregate;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import java.math.BigDecimal;
import java.math.MathContext;

/** Variances and standard deviations, from exact sums of the values and of their squares. */
final class Variance implements Accumulator {
    private final Aggregate aggregate;
    private final ExactSum values = new ExactSum();
    private final ExactSum squares = new ExactSum();
    private long count;

    Variance(Aggregate aggregate) {
        this.aggregate = aggregate;
    }

    @Override
    public boolean add(Entry row) {
        return apply(row.value(aggregate.column()), 1);
    }

    @Override
    public boolean remove(Entry row) {
        return apply(row.value(aggregate.column()), -1);
    }

    /** Decimals count as their digits. The result moves the point. */
    private boolean apply(ByteReader argument, int sign) {
        count += sign;
        if (aggregate.argument().numbers() == NumberKind.FLOATING) {
            double value = argument.readDouble();
            values.add(value, sign);
            squares.addSquare(value, sign);
        } else {
            BigDecimal digits =
                    argument.seesLong()
                            ? BigDecimal.valueOf(argument.readLong())
                            : new BigDecimal(argument.readBigInteger());
            values.add(digits, sign);
            squares.add(digits.multiply(digits), sign);
        }
        return true;
    }

    @Override
    public void append(Accumulator later) {
        Variance that = (Variance) later;
        count += that.count;
        values.add(that.values);
        squares.add(that.squares);
    }

    @Override
    public void result(ByteWriter out) {
        Aggregate.Kind kind = aggregate.kind();
        long freedom =
                kind == Aggregate.Kind.VAR_SAMP || kind == Aggregate.Kind.STDDEV_SAMP
                        ? count - 1
                        : count;
        if (freedom <= 0) {
            out.writeNull();
        } else if (!values.isFinite()) {
            out.writeDouble(Double.NaN);
        } else {
            BigDecimal n = BigDecimal.valueOf(count);
            BigDecimal variance =
                    squares.exact()
                            .multiply(n)
                            .subtract(values.exact().pow(2))
                            .max(BigDecimal.ZERO)
                            .divide(n.multiply(BigDecimal.valueOf(freedom)), MathContext.DECIMAL128)
                            .movePointLeft(2 * aggregate.argument().scale());
            boolean root = kind == Aggregate.Kind.STDDEV_POP || kind == Aggregate.Kind.STDDEV_SAMP;
            Aggregate.writeFinite(root ? rootOf(variance) : variance.doubleValue(), out);
        }
    }

    private static double rootOf(BigDecimal variance) {
        double rounded = variance.doubleValue();
        return rounded >= Double.MIN_NORMAL && Double.isFinite(rounded)
                ? Math.sqrt(rounded)
                : variance.sqrt(MathContext.DECIMAL128).doubleValue();
    }

    @Override
    public void write(ByteWriter out) {
        values.write(out.writeLong(count));
        squares.write(out);
    }

    @Override
    public void read(ByteReader in) {
        count = in.readLong();
        values.read(in);
        squares.read(in);
    }
}
