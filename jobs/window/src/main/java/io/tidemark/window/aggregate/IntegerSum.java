package io.tidemark.window.aggregate;

import static java.math.RoundingMode.HALF_UP;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;

/** Sums or averages integers, or the digits of decimals. Only the result can overflow. */
final class IntegerSum implements Accumulator {
    private static final BigInteger DECIMAL_LIMIT = BigInteger.TEN.pow(Aggregate.DECIMAL_PRECISION);

    /** Every integer below this is a double. */
    private static final long EXACT_DOUBLES = 1L << 53;

    private final Aggregate aggregate;
    private long count;

    // The sum is small + large. Most sums never leave the first.
    private long small;
    private BigInteger large = BigInteger.ZERO;

    IntegerSum(Aggregate aggregate) {
        this.aggregate = aggregate;
    }

    @Override
    public boolean add(Entry row) {
        apply(row.value(aggregate.column()), 1);
        return true;
    }

    @Override
    public boolean remove(Entry row) {
        apply(row.value(aggregate.column()), -1);
        return true;
    }

    private void apply(ByteReader value, int sign) {

        count += sign;
        if (value.seesLong()) {
            addSmall(sign * value.readLong());
        } else {
            large = large.add(value.readBigInteger().multiply(BigInteger.valueOf(sign)));
        }
    }

    private void addSmall(long value) {
        long sum = small + value;
        boolean overflowed = ((small ^ sum) & (value ^ sum)) < 0;
        if (overflowed) {
            large = large.add(BigInteger.valueOf(small));
        }
        small = overflowed ? value : sum;
    }

    @Override
    public void append(Accumulator later) {
        IntegerSum that = (IntegerSum) later;
        count += that.count;
        large = large.add(that.large);
        addSmall(that.small);
    }

    private BigInteger sum() {
        return large.add(BigInteger.valueOf(small));
    }

    @Override
    public void result(ByteWriter out) {
        boolean average = aggregate.kind() == Aggregate.Kind.AVG;
        BigInteger sum = sum();
        if (count <= 0) {
            out.writeNull();
        } else if (aggregate.argument().numbers() == NumberKind.DECIMAL) {
            BigInteger digits = average ? averageDigits(sum) : sum;
            if (digits.abs().compareTo(DECIMAL_LIMIT) >= 0) {
                Aggregate.writeOverflow("38 digits", out);
            } else {
                out.writeBigInteger(digits);
            }
        } else if (average) {
            boolean exact = Math.abs(sum.doubleValue()) < (double) EXACT_DOUBLES;
            out.writeDouble(
                    exact
                            ? sum.doubleValue() / (double) count
                            : new BigDecimal(sum)
                                    .divide(BigDecimal.valueOf(count), MathContext.DECIMAL128)
                                    .doubleValue());
        } else if (sum.bitLength() < Long.SIZE) {
            out.writeLong(sum.longValue());
        } else {
            Aggregate.writeOverflow("BIGINT", out);
        }
    }

    private BigInteger averageDigits(BigInteger sum) {
        int scale = aggregate.argument().scale();
        return new BigDecimal(sum, scale)
                .divide(BigDecimal.valueOf(count), Aggregate.averageScale(scale), HALF_UP)
                .unscaledValue();
    }

    @Override
    public void write(ByteWriter out) {
        out.writeLong(count).writeBigInteger(sum());
    }

    @Override
    public void read(ByteReader in) {
        count = in.readLong();
        large = in.readBigInteger();
    }
}
