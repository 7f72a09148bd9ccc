package io.tidemark.ingest.scan;

import io.tidemark.common.mirror.NativeType;
import java.math.BigDecimal;
import java.util.function.UnaryOperator;
import org.apache.commons.lang3.StringUtils;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

/**
 * Gives each value of a mirror one spelling, whether a scan or the log has found it. It is that of
 * our messages, as far as they can hold the value, and else the database's own.
 */
public final class ExactTexts {
    private ExactTexts() {}

    /** A text that has the spelling keeps it. */
    public static UnaryOperator<String> of(LogicalType type, NativeType source) {
        UnaryOperator<String> spelling =
                source.product().equals(NativeType.MYSQL)
                        ? ofMySql(type, source.name())
                        : type.is(LogicalTypeRoot.TIMESTAMP_WITH_LOCAL_TIME_ZONE)
                                ? ExactTexts::inUtc
                                : UnaryOperator.identity();
        return text -> {
            try {
                return spelling.apply(text);
            } catch (NumberFormatException ofAnEarlierType) {
                return text;
            }
        };
    }

    private static String inUtc(String time) {
        return time.endsWith("+00")
                ? time.substring(0, time.length() - "+00".length()) + "Z"
                : time;
    }

    private static UnaryOperator<String> ofMySql(LogicalType type, String name) {
        if (name.startsWith("decimal")) {
            return text -> new BigDecimal(text).toPlainString();
        } else if (name.startsWith("year")) {
            // MySQL reads the text 0 as 2000.
            return text -> text.equals("0") ? "0000" : text;
        }
        return switch (type.getTypeRoot()) {
            case BOOLEAN -> text -> String.valueOf(text.equals("1") || text.equals("true"));
            // MySQL refuses the shortest text of its largest float.
            case FLOAT -> text -> Double.toString(Float.parseFloat(text));
            case DOUBLE -> text -> Double.toString(Double.parseDouble(text));
            case TIME_WITHOUT_TIME_ZONE, TIMESTAMP_WITHOUT_TIME_ZONE -> ExactTexts::shortest;
            case TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
                    text -> text.endsWith("Z") ? text : shortest(text) + "Z";
            default -> UnaryOperator.identity();
        };
    }

    private static String shortest(String time) {
        String spaced = time.replace('T', ' ');
        return spaced.contains(".")
                ? StringUtils.stripEnd(StringUtils.stripEnd(spaced, "0"), ".")
                : spaced;
    }
}
