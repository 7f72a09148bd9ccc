package io.tidemark.window.plan;

import io.tidemark.common.script.Token;
import java.util.List;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/**
 * Checks the values of {@code FILL(VALUE, ...)}, whose casts would else fail only in a running job.
 */
final class FillValues {
    private FillValues() {}

    static void check(List<Token> value, RowType.RowField column) {
        AggregateCall.refuseIn(value, "FILL");
        boolean negative = value.size() == 2 && value.get(0).is("-");
        Token literal = value.get(value.size() - 1);
        boolean isLiteral =
                (value.size() == 1 || negative)
                        && (literal.kind() == Token.Kind.NUMBER
                                || literal.kind() == Token.Kind.STRING);
        if (isLiteral
                && column.getType().is(LogicalTypeFamily.NUMERIC)
                && !fits((negative ? "-" : "") + literal.value().strip(), column.getType())) {
            throw value.get(0)
                    .error(
                            "this value does not fit column '"
                                    + column.getName()
                                    + "', which is "
                                    + column.getType().asSummaryString()
                                    + ". Write a number of that type, or NULL.");
        }
    }

    private static boolean fits(String text, LogicalType type) {
        double size;
        try {
            size = Math.abs(Double.parseDouble(text) + (text.startsWith("-") ? 0.5 : 0));
        } catch (NumberFormatException e) {
            return false;
        }
        return switch (type.getTypeRoot()) {
            case TINYINT -> size < 0x1p7;
            case SMALLINT -> size < 0x1p15;
            case INTEGER -> size < 0x1p31;
            case BIGINT -> size <= 0x1p63;
            case DECIMAL ->
                    Math.abs(Double.parseDouble(text))
                            <= Math.pow(
                                    10,
                                    LogicalTypeChecks.getPrecision(type)
                                            - LogicalTypeChecks.getScale(type));
            default -> true;
        };
    }
}
