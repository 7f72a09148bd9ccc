package io.tidemark.common.format.message;

import java.math.BigDecimal;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.TimestampData;
import org.jspecify.annotations.Nullable;

/**
 * The version under which an unreadable row takes its predecessor out. A delete wins at an equal
 * version, so under its own it would also shut out the same row once that can be read.
 */
final class EarlierVersion {
    private EarlierVersion() {}

    /** The version just below this one. Text has none, and stays. */
    static @Nullable Object of(@Nullable Object version) {
        if (version instanceof Long number && number > Long.MIN_VALUE) {
            return number - 1;
        } else if (version instanceof Integer number && number > Integer.MIN_VALUE) {
            return number - 1;
        } else if (version instanceof Short number && number > Short.MIN_VALUE) {
            return (short) (number - 1);
        } else if (version instanceof Byte number && number > Byte.MIN_VALUE) {
            return (byte) (number - 1);
        } else if (version instanceof Double number) {
            return Math.nextDown(number);
        } else if (version instanceof Float number) {
            return Math.nextDown(number);
        } else if (version instanceof DecimalData number) {
            BigDecimal exact = number.toBigDecimal();
            return DecimalData.fromBigDecimal(
                    exact.subtract(exact.ulp()), number.precision(), number.scale());
        } else if (version instanceof TimestampData time) {
            return TimestampData.fromLocalDateTime(time.toLocalDateTime().minusNanos(1));
        }
        return version;
    }
}
