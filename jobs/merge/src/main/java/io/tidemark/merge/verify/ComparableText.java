package io.tidemark.merge.verify;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.DecimalNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.tidemark.common.format.Json;
import io.tidemark.common.format.MalformedException;
import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.merge.table.TargetColumn;
import io.tidemark.merge.table.TypeFamily;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.jspecify.annotations.Nullable;

/**
 * Normalizes a value to the text of what its column would store, so that a recomputed value and the
 * database's can be compared.
 */
record ComparableText(LogicalType declared, TargetColumn column, DatabaseProduct product) {
    /** Flink's own sums depend on the order of their rows. */
    private static final double DOUBLE_ERROR = 1e-9;

    private static final double FLOAT_ERROR = 1e-6;

    private static final Pattern SINGLE = Pattern.compile("real|float\\b.*|.*Float32.*");
    private static final Pattern DOUBLE = Pattern.compile("double.*|.*Float64.*");
    private static final int MAX_EXPONENT = 1_000;
    private static final int NANO_DIGITS = 9;

    /** A text that is no such value, as one that was edited by hand, stays as it is. */
    @Nullable String of(@Nullable String text) {
        if (text == null) {
            return null;
        }
        try {
            return switch (family()) {
                case NUMBER -> number(text);
                case BOOLEAN ->
                        String.valueOf(text.equals("true") || text.equals("t") || text.equals("1"));
                case TIME -> time(text);
                case OTHER -> sorted(Json.parse(text.getBytes(UTF_8))).toString();
                case TEXT -> padded() ? text.replaceFirst("[ \\x00]++$", "") : text;
                case BINARY -> text;
            };
        } catch (NumberFormatException | DateTimeException | MalformedException e) {
            // MySQL has dates and times that are none of Java's.
            return declared.is(LogicalTypeFamily.DATETIME)
                    ? text.replaceFirst("Z$", "").replaceFirst("\\.0*$|(\\.\\d*[1-9])0+$", "$1")
                    : text;
        }
    }

    /** Both are normalized by {@link #of}. */
    boolean same(@Nullable String expected, @Nullable String found) {
        if (expected == null
                || found == null
                || expected.equals(found)
                || !declared.is(LogicalTypeFamily.APPROXIMATE_NUMERIC)) {
            return Objects.equals(expected, found);
        }
        try {
            double wanted = Double.parseDouble(expected);
            double error = declared.is(LogicalTypeRoot.FLOAT) ? FLOAT_ERROR : DOUBLE_ERROR;
            return Double.isFinite(wanted)
                    && Math.abs(Double.parseDouble(found) - wanted)
                            <= error * (wanted == 0 ? 1 : Math.abs(wanted));
        } catch (NumberFormatException e) {
            return false;
        }
    }

    private boolean padded() {
        return column.type().matches("(bpchar|character|char)\\b(?! varying).*|.*FixedString.*");
    }

    private TypeFamily family() {
        TypeFamily written = TypeFamily.of(declared).orElseThrow();
        return written == TypeFamily.TEXT && column.family() != TypeFamily.BINARY
                ? column.family()
                : written;
    }

    private String number(String text) {
        String lower = text.toLowerCase(Locale.ROOT);
        if (lower.contains("nan")) {
            return "NaN";
        } else if (lower.contains("inf")) {
            return lower.startsWith("-") ? "-Infinity" : "Infinity";
        }
        BigDecimal number = new BigDecimal(text);
        if (Math.abs((long) number.scale()) > MAX_EXPONENT) {
            return text;
        }
        if (column.family() == TypeFamily.NUMBER && column.digits() < TargetColumn.ALL_DIGITS) {
            number = number.setScale(column.digits(), RoundingMode.HALF_UP);
        }
        if (declared.is(LogicalTypeRoot.FLOAT) || SINGLE.matcher(column.type()).matches()) {
            number = new BigDecimal(Float.toString(number.floatValue()));
        } else if (declared.is(LogicalTypeRoot.DOUBLE) || DOUBLE.matcher(column.type()).matches()) {
            number = BigDecimal.valueOf(number.doubleValue());
        }
        return number.stripTrailingZeros().toPlainString();
    }

    private String time(String text) {
        if (text.indexOf('-') < 0) {
            return DateTimeFormatter.ISO_LOCAL_TIME.format(
                    kept(LocalDate.EPOCH.atTime(LocalTime.parse(text))));
        }
        LocalDateTime time = kept(timestamp(text));
        return declared.is(LogicalTypeRoot.DATE) || column.digits() == TargetColumn.NO_TIME
                ? time.toLocalDate().toString()
                : time.toLocalDate() + " " + DateTimeFormatter.ISO_LOCAL_TIME.format(time);
    }

    /** Reads a date or a time in UTC. */
    static LocalDateTime timestamp(String text) {
        String bare = text.replaceFirst("(Z|\\+00)$", "");
        return bare.indexOf(':') < 0
                ? LocalDate.parse(bare).atStartOfDay()
                : LocalDateTime.parse(bare.replace(' ', 'T'));
    }

    /** ClickHouse drops the digits that it has no room for, and the others round. */
    private LocalDateTime kept(LocalDateTime time) {
        if (column.family() != TypeFamily.TIME || column.digits() == TargetColumn.NO_TIME) {
            return time;
        }
        int digits =
                Math.min(column.digits(), product == DatabaseProduct.POSTGRESQL ? 6 : NANO_DIGITS);
        long tick = BigInteger.TEN.pow(NANO_DIGITS - digits).longValue();
        LocalDateTime up = product == DatabaseProduct.CLICKHOUSE ? time : time.plusNanos(tick / 2);
        return up.minusNanos(up.toLocalTime().toNanoOfDay() % tick);
    }

    /** The databases reorder an object's fields, and respell numbers. */
    private static JsonNode sorted(JsonNode json) {
        if (json.isArray()) {
            return JsonNodeFactory.instance
                    .arrayNode()
                    .addAll(json.valueStream().map(ComparableText::sorted).toList());
        } else if (json.isObject()) {
            Map<String, JsonNode> fields = new TreeMap<>();
            json.forEachEntry((name, value) -> fields.put(name, sorted(value)));
            return JsonNodeFactory.instance.objectNode().setAll(fields);
        }
        return json.isNumber()
                ? DecimalNode.valueOf(json.decimalValue().stripTrailingZeros())
                : json;
    }
}
