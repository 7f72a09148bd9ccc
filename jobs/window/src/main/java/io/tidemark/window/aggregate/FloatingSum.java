package io.tidemark.window.aggregate;

import io.tidemark.common.bytes.ByteReader;
import io.tidemark.common.bytes.ByteWriter;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.util.Arrays;

/**
 * Sums or averages doubles with no rounding until the result. So 1e20 + 1 - 1e20 is 1, and the
 * result is the same in any order.
 *
 * <p>The sum is held as a few doubles whose bits do not overlap, smallest first: an expansion, in
 * J. R. Shewchuk's term. Ordinary data needs two or three.
 */
final class FloatingSum implements Accumulator {
    /** Even 2^63 values below this cannot overflow the expansion. Larger ones are kept apart. */
    private static final double HUGE = 0x1p950;

    /** A double of that size ends in at least this many zero bits, which need not be stored. */
    private static final int HUGE_ZERO_BITS = 950 - 52;

    private final Aggregate aggregate;
    private long count;
    private double[] parts = new double[3];
    private int partCount;
    private BigInteger huge = BigInteger.ZERO;

    // A NaN counts as both, since the two infinities together give NaN too.
    private long positiveInfinities;
    private long negativeInfinities;

    FloatingSum(Aggregate aggregate) {
        this.aggregate = aggregate;
    }

    @Override
    public void add(Entry row) {
        apply(row.value(aggregate.column()), 1);
    }

    @Override
    public boolean remove(Entry row) {
        apply(row.value(aggregate.column()), -1);
        return true;
    }

    private void apply(ByteReader argument, int sign) {
        if (argument.readNull()) {
            return;
        }
        double value = argument.readDouble();
        count += sign;
        if (Math.abs(value) < HUGE) {
            grow(sign * value);
        } else if (Double.isFinite(value)) {
            huge = huge.add(new BigDecimal(sign * value).toBigIntegerExact());
        } else {
            positiveInfinities += value == Double.NEGATIVE_INFINITY ? 0 : sign;
            negativeInfinities += value == Double.POSITIVE_INFINITY ? 0 : sign;
        }
    }

    private void grow(double value) {
        double carry = value;
        int kept = 0;
        for (int i = 0; i < partCount; i++) {
            double sum = carry + parts[i];
            double fromPart = sum - carry;
            double lost = (carry - (sum - fromPart)) + (parts[i] - fromPart);
            if (lost != 0) {
                parts[kept++] = lost;
            }
            carry = sum;
        }
        if (kept == parts.length) {
            parts = Arrays.copyOf(parts, kept * 2);
        }
        parts[kept] = carry;
        partCount = carry == 0 ? kept : kept + 1;
    }

    @Override
    public void merge(Accumulator other) {
        FloatingSum that = (FloatingSum) other;
        count += that.count;
        huge = huge.add(that.huge);
        positiveInfinities += that.positiveInfinities;
        negativeInfinities += that.negativeInfinities;
        for (int i = 0; i < that.partCount; i++) {
            grow(that.parts[i]);
        }
    }

    @Override
    public void result(ByteWriter out) {
        long divisor = aggregate.kind() == Aggregate.Kind.AVG ? count : 1;
        if (count <= 0) {
            out.writeNull();
        } else if (positiveInfinities > 0 || negativeInfinities > 0) {
            out.writeDouble(
                    (positiveInfinities > 0 ? Double.POSITIVE_INFINITY : 0)
                            + (negativeInfinities > 0 ? Double.NEGATIVE_INFINITY : 0));
        } else {
            double sum = roundedSum();
            double result =
                    Double.isFinite(sum)
                            ? sum / (double) divisor
                            : exactSum()
                                    .divide(BigDecimal.valueOf(divisor), MathContext.DECIMAL128)
                                    .doubleValue();
            if (Double.isInfinite(result)) {
                throw aggregate.overflow("DOUBLE");
            }
            out.writeDouble(result);
        }
    }

    /** The double nearest to the exact sum. */
    private double roundedSum() {
        if (huge.signum() != 0) {
            return exactSum().doubleValue();
        }
        double sum = 0;
        for (int i = partCount - 1; i >= 0; i--) {
            double rounded = sum + parts[i];
            double lost = parts[i] - (rounded - sum);
            sum = rounded;
            if (lost != 0) {
                // Smaller parts matter only if this rounding was a tie, which they then break.
                boolean tie = (sum + 2 * lost) - sum == 2 * lost;
                return tie && i > 0 && (parts[i - 1] < 0) == (lost < 0) ? sum + 2 * lost : sum;
            }
        }
        return sum;
    }

    private BigDecimal exactSum() {
        return Arrays.stream(parts, 0, partCount)
                .mapToObj(BigDecimal::new)
                .reduce(new BigDecimal(huge), BigDecimal::add);
    }

    @Override
    public void write(ByteWriter out) {
        out.writeLong(count)
                .writeLong(positiveInfinities)
                .writeLong(negativeInfinities)
                .writeBigInteger(huge.shiftRight(HUGE_ZERO_BITS))
                .writeLong(partCount);
        for (int i = 0; i < partCount; i++) {
            out.writeDouble(parts[i]);
        }
    }

    @Override
    public void read(ByteReader in) {
        count = in.readLong();
        positiveInfinities = in.readLong();
        negativeInfinities = in.readLong();
        huge = in.readBigInteger().shiftLeft(HUGE_ZERO_BITS);
        partCount = in.readInt();
        parts = new double[partCount + 1];
        for (int i = 0; i < partCount; i++) {
            parts[i] = in.readDouble();
        }
    }
}
