package io.tidemark.window.plan;

import io.tidemark.common.script.Token;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.utils.DateTimeUtils;

/**
 * Checks the values of {@code FILL(VALUE, ...)}, whose casts would else fail only in a running job.
 */
final class FillValues {
    private static final Set<String> TRUTHS =
            Set.of("t", "true", "y", "yes", "1", "f", "false", "n", "no", "0");

    private FillValues() {}

    static void check(List<Token> value, RowType.RowField column) {
        AggregateCall.refuseIn(value, "FILL");
        boolean negative = value.size() == 2 && value.get(0).is("-");
        Token literal = value.get(value.size() - 1);
        boolean isText = literal.kind() == Token.Kind.STRING;
        boolean isLiteral =
                (value.size() == 1 || negative) && (isText || literal.kind() == Token.Kind.NUMBER);
        LogicalType type = column.getType();
        if (isLiteral
                && (isText || type.is(LogicalTypeFamily.NUMERIC))
                && !fits((negative ? "-" : "") + literal.value().strip(), type)) {
            throw value.get(0)
                    .error(
                            "this value does not fit column '%s', which is %s. Write a value of that type, or NULL."
                                    .formatted(column.getName(), type.asSummaryString()));
        }
    }

    private static boolean fits(String text, LogicalType type) {
        try {
            return switch (type.getTypeRoot()) {
                case TINYINT -> hasBits(text, Byte.SIZE);
                case SMALLINT -> hasBits(text, Short.SIZE);
                case INTEGER -> hasBits(text, Integer.SIZE);
                case BIGINT -> hasBits(text, Long.SIZE);
                case FLOAT, DOUBLE -> text.equals("NaN") || !Double.isNaN(Double.parseDouble(text));
                case DECIMAL -> isModest(text) && hasDigits(text, (DecimalType) type);
                case BOOLEAN -> TRUTHS.contains(text.toLowerCase(Locale.ROOT));
                case DATE -> DateTimeUtils.parseDate(text) != null;
                case TIME_WITHOUT_TIME_ZONE -> DateTimeUtils.parseTime(text) != null;
                case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
                        DateTimeUtils.parseTimestampData(text, 9) != null;
                default -> true;
            };
        } catch (IllegalArgumentException | DateTimeException e) {
            return false;
        }
    }

    private static boolean hasBits(String text, int bits) {
        return isModest(text) && new BigDecimal(text).toBigInteger().bitLength() < bits;
    }

    private static boolean hasDigits(String text, DecimalType type) {
        BigDecimal number = new BigDecimal(text);
        return DecimalData.fromBigDecimal(number, type.getPrecision(), type.getScale()) != null;
    }

    /** Spelling out 1e999999999 would take for ever. */
    private static boolean isModest(String text) {
        return Math.abs(new BigDecimal(text).scale()) < 1_000;
    }
}
