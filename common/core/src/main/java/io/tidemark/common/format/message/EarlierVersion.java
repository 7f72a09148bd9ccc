package io.tidemark.common.format.message;

import java.math.BigDecimal;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.TimestampData;
import org.jspecify.annotations.Nullable;

/**
 * Gives the version for the delete that follows a rejected row. If version 5 is rejected, the old
 * row is deleted at version 4. A delete wins at an equal version, so one at 5 would also shut out
 * version 5 when that is fixed and sent again.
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
