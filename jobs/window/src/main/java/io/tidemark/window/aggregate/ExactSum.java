package io.tidemark.window.aggregate;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.util.Arrays;

/**
 * A sum of doubles with no rounding until the result. So 1e20 + 1 - 1e20 is 1, in any order.
 *
 * <p>It is held as a few doubles whose bits do not overlap, smallest first: an expansion, in J. R.
 * Shewchuk's term. Ordinary data needs two or three.
 */
final class ExactSum {
    /** Even 2^63 values below this cannot overflow the expansion. */
    private static final double HUGE = 0x1p950;

    private double[] parts = new double[3];
    private int partCount;

    /** What doubles could not hold. */
    private BigDecimal rest = BigDecimal.ZERO;

    // A NaN counts as both, since the two infinities together give NaN too.
    private long positiveInfinities;
    private long negativeInfinities;

    /** Adds a value, or with a sign of -1 takes it back. */
    void add(double value, int sign) {
        if (Math.abs(value) < HUGE) {
            grow(sign * value);
        } else if (Double.isFinite(value)) {
            add(new BigDecimal(value), sign);
        } else {
            positiveInfinities += value == Double.NEGATIVE_INFINITY ? 0 : sign;
            negativeInfinities += value == Double.POSITIVE_INFINITY ? 0 : sign;
        }
    }

    void add(BigDecimal value, int sign) {
        rest = sign > 0 ? rest.add(value) : rest.subtract(value);
    }

    /** The product is rounded, unless it is too large for a double. */
    void addProduct(double value, double finiteFactor) {
        double product = value * finiteFactor;
        if (Double.isInfinite(product) && Double.isFinite(value)) {
            add(new BigDecimal(value).multiply(new BigDecimal(finiteFactor)), 1);
        } else {
            add(product, 1);
        }
    }

    void addSquare(double value, int sign) {
        double square = value * value;
        // In this range, what the rounding of the square lost is itself a double.
        if (square > 1 / HUGE && square < HUGE) {
            grow(sign * square);
            grow(sign * Math.fma(value, value, -square));
        } else if (Double.isFinite(value)) {
            add(new BigDecimal(value).pow(2), sign);
        } else {
            add(square, sign);
        }
    }

    void add(ExactSum other) {
        rest = other.rest.signum() == 0 ? rest : rest.add(other.rest);
        positiveInfinities += other.positiveInfinities;
        negativeInfinities += other.negativeInfinities;
        for (int i = 0; i < other.partCount; i++) {
            grow(other.parts[i]);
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

    /** Whether every value in it is finite. */
    boolean isFinite() {
        return positiveInfinities <= 0 && negativeInfinities <= 0;
    }

    /** The sum over a divisor. Infinite if that overflows. */
    double dividedBy(double divisor) {
        if (!isFinite()) {
            return (positiveInfinities > 0 ? Double.POSITIVE_INFINITY : 0)
                    + (negativeInfinities > 0 ? Double.NEGATIVE_INFINITY : 0);
        }
        double sum = rest.signum() == 0 ? roundedParts() : exact().doubleValue();
        return Double.isFinite(sum)
                ? sum / divisor
                : exact().divide(new BigDecimal(divisor), MathContext.DECIMAL128).doubleValue();
    }

    /** The double nearest to the sum of the parts. */
    private double roundedParts() {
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

    /** The sum of the finite values. */
    BigDecimal exact() {
        return Arrays.stream(parts, 0, partCount)
                .mapToObj(BigDecimal::new)
                .reduce(rest, BigDecimal::add);
    }

    void write(ByteWriter out) {
        if (rest.signum() == 0) {
            out.writeNull();
        } else {
            out.writeBlock(rest.unscaledValue().toByteArray()).writeLong(rest.scale());
        }
        out.writeLong(positiveInfinities).writeLong(negativeInfinities).writeLong(partCount);
        for (int i = 0; i < partCount; i++) {
            out.writeDouble(parts[i]);
        }
    }

    void read(ByteReader in) {
        rest =
                in.readNull()
                        ? BigDecimal.ZERO
                        : new BigDecimal(new BigInteger(in.readBlock()), in.readInt());
        positiveInfinities = in.readLong();
        negativeInfinities = in.readLong();
        partCount = in.readInt();
        parts = new double[partCount + 1];
        for (int i = 0; i < partCount; i++) {
            parts[i] = in.readDouble();
        }
    }
}
