package io.tidemark.common.format;

import io.tidemark.common.format.ValueNotation.DecimalEncoding;
import io.tidemark.common.format.ValueNotation.DecimalSeparator;
import io.tidemark.common.format.ValueNotation.Writer;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Base64;
import java.util.regex.Pattern;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;

/**
 * Reads text in a numeric column, where no schema says what it is: digits, digits with commas, or
 * the base64 in which Kafka Connect writes a decimal without its scale.
 */
final class NumberText {
    /** Up to 18 bytes, which hold any decimal of ours. */
    private static final Pattern BASE64 =
            Pattern.compile(
                    "([A-Za-z0-9+/]{4}){0,5}[A-Za-z0-9+/]{2}([A-Za-z0-9+/][A-Za-z0-9+/=]|==)");

    private static final Pattern WITH_POINT = withSeparators("\\.", ",");
    private static final Pattern WITH_COMMA = withSeparators(",", "\\.");

    private NumberText() {}

    private static Pattern withSeparators(String fraction, String group) {
        return Pattern.compile(
                "[+-]?(\\d*|[1-9]\\d{0,2}([%2$s\\h']\\d{3})++)(%1$s\\d*)?([eE][+-]?\\d+)?"
                        .formatted(fraction, group));
    }

    static BigDecimal read(String written, LogicalType type, ValueNotation notation)
            throws MalformedException {
        String text = written.strip();
        if (notation.decimalEncoding() == DecimalEncoding.BASE64 && isBase64(text, type)) {
            if (type.is(LogicalTypeFamily.APPROXIMATE_NUMERIC)) {
                throw new MalformedException(
                                "base64 does not give a number's scale. Declare the column as a"
                                        + " DECIMAL with the scale of its source")
                        .stoppingSource();
            }
            return unscaled(text, type instanceof DecimalType decimal ? decimal.getScale() : 0);
        } else if (notation.decimalEncoding() == DecimalEncoding.AUTO
                && mayBeBase64(text, type, notation.writer())) {
            throw notation.unclear(
                            "\"" + text + "\" may be a decimal in base64, as Debezium writes it",
                            "Set the table's '%s' to 'base64', and declare each DECIMAL with the scale of its source; or set it to 'text'"
                                    .formatted(ValueNotation.DECIMAL_ENCODING))
                    .stoppingSource();
        }
        return new BigDecimal(withoutCommas(text, notation));
    }

    /** Only a {@code DECIMAL} takes digits for base64. Elsewhere they come from a text column. */
    private static boolean isBase64(String text, LogicalType type) {
        return text.length() % 4 == 0
                && (type instanceof DecimalType || !WITH_POINT.matcher(text).matches())
                && BASE64.matcher(text).matches();
    }

    /** "1234" and "much" are base64 too, which matters only if Debezium may have written them. */
    private static boolean mayBeBase64(String text, LogicalType type, Writer writer) {
        return switch (writer) {
            case DEBEZIUM, DEBEZIUM_MYSQL ->
                    (type instanceof DecimalType || text.endsWith("=")) && isBase64(text, type);
            case PERHAPS_DEBEZIUM ->
                    mayBeBase64(text, type, Writer.DEBEZIUM) && !WITH_POINT.matcher(text).matches();
            case UNKNOWN -> text.endsWith("=") && isBase64(text, type);
            case TIDEMARK, DATABASE -> false;
        };
    }

    /** Kafka Connect writes a decimal as the bytes of its digits, in base64. */
    static BigDecimal unscaled(String base64, int scale) {
        return new BigDecimal(new BigInteger(Base64.getDecoder().decode(base64)), scale);
    }

    private static String withoutCommas(String text, ValueNotation notation)
            throws MalformedException {
        if (notation.decimalSeparator() == DecimalSeparator.AUTO) {
            if (text.indexOf(',') < 0) {
                return text;
            } else if (WITH_COMMA.matcher(text).matches()) {
                throw notation.unclear(
                        "\"%.60s\" has a comma, which may start a fraction or group thousands"
                                .formatted(text),
                        "Set the table's '"
                                + ValueNotation.DECIMAL_SEPARATOR
                                + "' to 'comma' or 'point'");
            }
        }
        boolean comma = notation.decimalSeparator() == DecimalSeparator.COMMA;
        if (!(comma ? WITH_COMMA : WITH_POINT).matcher(text).matches()) {
            throw new NumberFormatException();
        }
        return text.replaceAll(comma ? "[.\\h']" : "[,\\h']", "").replace(',', '.');
    }
}
