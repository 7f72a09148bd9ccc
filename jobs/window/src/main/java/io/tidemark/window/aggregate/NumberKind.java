package io.tidemark.window.aggregate;

import io.tidemark.common.codec.ByteReader;
import java.math.BigDecimal;

/** What kind of number the argument of a function is. A time counts as its milliseconds. */
public enum NumberKind {
    NONE,
    INTEGER,
    DECIMAL,
    FLOATING,
    TIME;

    /**
     * The value {@code part / whole} of the way from one to another, however far apart they are.
     */
    public static double between(double from, double to, double part, double whole) {
        double value = from == to ? from : from + (to - from) * part / whole;
        return Double.isFinite(value) || !Double.isFinite(from) || !Double.isFinite(to)
                ? value
                : from * (1 - part / whole) + to * (part / whole);
    }

    /** Reads a value of any kind but FLOATING. */
    BigDecimal readExact(ByteReader in, int scale) {
        return this == TIME
                ? BigDecimal.valueOf(in.readEpochMs()).add(BigDecimal.valueOf(in.readLong(), 6))
                : new BigDecimal(in.readBigInteger(), scale);
    }

    double readDouble(ByteReader in, int scale) {
        if (this == FLOATING) {
            return in.readDouble();
        }
        return this == INTEGER ? (double) in.readLong() : readExact(in, scale).doubleValue();
    }
}
