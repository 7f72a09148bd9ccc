package io.tidemark.common.format;

import static io.tidemark.common.format.RowReader.NO_SCHEMA;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BinaryNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.ToDoubleFunction;
import org.apache.commons.lang3.StringUtils;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.jspecify.annotations.Nullable;

/** Converts one JSON value to a declared type. A value that does not fit is an error. */
final class ValueReader {
    private static final Set<String> NOT_FINITE = Set.of("NaN", "Infinity", "-Infinity");

    /** An exponent past this fits no type, and rounding it would take for ever. */
    private static final int MAX_SCALE = 1_000;

    /** Limits numbers in quotes too, since parsing digits takes quadratic time. */
    private static final int MAX_DIGITS = 2_000;

    private ValueReader() {}

    static @Nullable Object read(
            JsonNode node, LogicalType type, JsonNode schema, ValueNotation notation)
            throws MalformedException {
        if (node.isNull() || TimeReader.isZeroDate(node, type)) {
            return null;
        }
        try {
            return convert(node, type, schema, notation);
        } catch (ArithmeticException | IllegalArgumentException | DateTimeException e) {
            boolean isTimeText = node.isTextual() && type.is(LogicalTypeFamily.DATETIME);
            String value = StringUtils.abbreviate(node.toString(), 60);
            String hint = isTimeText ? " in ISO 8601 or another known spelling" : "";
            throw new MalformedException(
                    value + " is not a valid " + type.copy(true).asSummaryString() + hint);
        }
    }

    private static Object convert(
            JsonNode node, LogicalType type, JsonNode schema, ValueNotation notation)
            throws MalformedException {
        String logicalName = schema.path("name").asText();
        return switch (type.getTypeRoot()) {
            case BOOLEAN -> bool(node.asText());
            case TINYINT -> number(node, type, schema, notation).byteValueExact();
            case SMALLINT -> number(node, type, schema, notation).shortValueExact();
            case INTEGER ->
                    node.isInt()
                            ? node.intValue()
                            : number(node, type, schema, notation).intValueExact();
            case BIGINT ->
                    node.isInt() || node.isLong()
                            ? node.longValue()
                            : number(node, type, schema, notation).longValueExact();
            case FLOAT -> (float) floating(node, type, schema, notation, BigDecimal::floatValue);
            case DOUBLE -> floating(node, type, schema, notation, BigDecimal::doubleValue);
            case DECIMAL -> decimal(number(node, type, schema, notation), (DecimalType) type);
            case CHAR, VARCHAR -> string(node.isContainerNode() ? node.toString() : node.asText());
            case BINARY, VARBINARY ->
                    node instanceof BinaryNode binary
                            ? binary.binaryValue()
                            : Base64.getDecoder().decode(text(node));
            case DATE -> TimeReader.epochDay(node, logicalName, notation);
            case TIME_WITHOUT_TIME_ZONE ->
                    TimeReader.msOfDay(
                            node, LogicalTypeChecks.getPrecision(type), logicalName, notation);
            case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
                    TimeReader.timestamp(node, type, logicalName, notation);
            case ROW -> new RowReader((RowType) type, notation).read(node, schema, column -> true);
            case ARRAY -> array(node, type.getChildren().get(0), schema.path("items"), notation);
            case MAP, MULTISET -> map(node, type, notation);
            default ->
                    throw new MalformedException(
                            type.asSummaryString() + " cannot be read from JSON");
        };
    }

    /** An escape can spell half a surrogate pair, which UTF-8 would turn into a question mark. */
    private static StringData string(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (Character.isSurrogate(text.charAt(i))
                    && Character.isBmpCodePoint(text.codePointAt(i++))) {
                throw new IllegalArgumentException();
            }
        }
        return StringData.fromString(text);
    }

    private static String digits(JsonNode node) {
        if (text(node).length() > MAX_DIGITS) {
            throw new ArithmeticException();
        }
        return text(node);
    }

    private static boolean bool(String text) {
        return switch (text.strip().toLowerCase(Locale.ROOT)) {
            case "true", "t", "yes", "y", "1" -> true;
            case "false", "f", "no", "n", "0" -> false;
            default -> throw new IllegalArgumentException();
        };
    }

    /** A schema's type tells text from base64. Without one, the notation must. */
    private static BigDecimal number(
            JsonNode node, LogicalType type, JsonNode schema, ValueNotation notation)
            throws MalformedException {
        return node.isTextual() && !schema.has("type")
                ? bounded(NumberText.read(digits(node), type, notation))
                : number(node, schema);
    }

    static BigDecimal number(JsonNode node, JsonNode schema) {
        BigDecimal number;
        if (node.isNumber()) {
            number = node.decimalValue();
        } else if (node.has("scale")) {
            number = unscaled(node.path("value"), node.path("scale"));
        } else if (schema.path("parameters").has("scale")
                && schema.path("type").asText().equals("bytes")) {
            number = unscaled(node, schema.path("parameters").path("scale"));
        } else {
            number = new BigDecimal(digits(node).strip());
        }
        return bounded(number);
    }

    private static BigDecimal bounded(BigDecimal number) {
        if (number.scale() > MAX_SCALE || number.scale() < -MAX_SCALE) {
            throw new ArithmeticException();
        }
        return number;
    }

    private static BigDecimal unscaled(JsonNode digits, JsonNode scale) {
        return NumberText.unscaled(digits(digits), Integer.parseInt(scale.asText().strip()));
    }

    private static double floating(
            JsonNode node,
            LogicalType type,
            JsonNode schema,
            ValueNotation notation,
            ToDoubleFunction<BigDecimal> round)
            throws MalformedException {
        if ((node.isTextual() || node.isDouble()) && NOT_FINITE.contains(node.asText())) {
            return Double.parseDouble(node.asText());
        }
        double value = round.applyAsDouble(number(node, type, schema, notation));
        if (Double.isInfinite(value)) {
            throw new ArithmeticException();
        }
        return value;
    }

    private static DecimalData decimal(BigDecimal number, DecimalType type) {
        DecimalData decimal =
                DecimalData.fromBigDecimal(number, type.getPrecision(), type.getScale());
        if (decimal == null) {
            throw new ArithmeticException();
        }
        return decimal;
    }

    private static GenericArrayData array(
            JsonNode node, LogicalType element, JsonNode schema, ValueNotation notation)
            throws MalformedException {
        if (!node.isArray()) {
            throw new IllegalArgumentException();
        }
        @Nullable Object[] elements = new Object[node.size()];
        for (int i = 0; i < elements.length; i++) {
            elements[i] = read(node.get(i), element, schema, notation);
        }
        return new GenericArrayData(elements);
    }

    private static GenericMapData map(JsonNode node, LogicalType type, ValueNotation notation)
            throws MalformedException {
        if (!node.isObject()) {
            throw new IllegalArgumentException();
        }
        LogicalType keys = type.getChildren().get(0);
        LogicalType values =
                type instanceof MapType mapType ? mapType.getValueType() : new IntType();
        Map<@Nullable Object, @Nullable Object> entries = new LinkedHashMap<>();
        for (Map.Entry<String, JsonNode> entry : node.properties()) {
            Object key = read(TextNode.valueOf(entry.getKey()), keys, NO_SCHEMA, notation);
            entries.put(key, read(entry.getValue(), values, NO_SCHEMA, notation));
        }
        return new GenericMapData(entries);
    }

    static String text(JsonNode node) {
        if (!node.isTextual()) {
            throw new IllegalArgumentException();
        }
        return node.textValue();
    }
}
