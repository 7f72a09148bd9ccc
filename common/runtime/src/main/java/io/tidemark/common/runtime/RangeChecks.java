package io.tidemark.common.runtime;

import java.math.BigInteger;
import org.apache.flink.table.data.DecimalData;
import org.jspecify.annotations.Nullable;

/** Range checks, which the generated code of a stream's expressions calls. */
public final class RangeChecks {
    private RangeChecks() {}

    /** The value, if an integer type of so many bits holds it. */
    public static long fit(long value, int bits) {
        int spare = Long.SIZE - bits;
        if ((value << spare) >> spare != value) {
            throw overflow(value, bits);
        }
        return value;
    }

    public static long fit(double value, int bits) {
        if (Double.isNaN(value) || value < -0x1p63 || value >= 0x1p63) {
            throw overflow(value, bits);
        }
        return fit((long) value, bits);
    }

    public static long fit(DecimalData value, int bits) {
        BigInteger whole = value.toBigDecimal().toBigInteger();
        if (whole.bitLength() >= bits) {
            throw overflow(value, bits);
        }
        return whole.longValue();
    }

    /** Flink's arithmetic gives null for a decimal with too many digits. */
    public static DecimalData fit(@Nullable DecimalData value) {
        if (value == null) {
            throw new ArithmeticException("overflow: a DECIMAL has more digits than its type");
        }
        return value;
    }

    private static ArithmeticException overflow(Object value, int bits) {
        return new ArithmeticException(
                "overflow: %s does not fit an integer of %d bits".formatted(value, bits));
    }
}
