package io.tidemark.window.operator;

import io.tidemark.window.aggregate.NumberKind;
import java.math.BigDecimal;
import java.math.RoundingMode;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/** {@code FILL(LINEAR)} on Flink's values. */
final class Interpolation {
    private Interpolation() {}

    /** The value {@code part / whole} of the way; null unless both ends are numbers. */
    static @Nullable Object between(
            @Nullable Object from, @Nullable Object to, long part, long whole, LogicalType type) {
        if (from == null || to == null) {
            return null;
        }
        return switch (type.getTypeRoot()) {
            case TINYINT -> (byte) truncated(from, to, part, whole);
            case SMALLINT -> (short) truncated(from, to, part, whole);
            case INTEGER -> (int) truncated(from, to, part, whole);
            case BIGINT -> truncated(from, to, part, whole);
            case FLOAT -> (float) floating((Float) from, (Float) to, part, whole);
            case DOUBLE -> floating((Double) from, (Double) to, part, whole);
            case DECIMAL -> {
                DecimalData low = (DecimalData) from;
                yield DecimalData.fromBigDecimal(
                        exact(
                                low.toBigDecimal(),
                                ((DecimalData) to).toBigDecimal(),
                                part,
                                whole,
                                RoundingMode.HALF_UP),
                        low.precision(),
                        low.scale());
            }
            default -> null;
        };
    }

    private static double floating(double from, double to, long part, long whole) {
        return NumberKind.between(from, to, (double) part, (double) whole);
    }

    private static long truncated(Object from, Object to, long part, long whole) {
        return exact(
                        BigDecimal.valueOf(((Number) from).longValue()),
                        BigDecimal.valueOf(((Number) to).longValue()),
                        part,
                        whole,
                        RoundingMode.DOWN)
                .longValueExact();
    }

    private static BigDecimal exact(
            BigDecimal from, BigDecimal to, long part, long whole, RoundingMode rounding) {
        return from.multiply(BigDecimal.valueOf(whole - part))
                .add(to.multiply(BigDecimal.valueOf(part)))
                .divide(BigDecimal.valueOf(whole), from.scale(), rounding);
    }
}
