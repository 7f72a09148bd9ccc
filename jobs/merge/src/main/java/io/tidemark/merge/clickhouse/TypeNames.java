package io.tidemark.merge.clickhouse;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;
import static org.apache.flink.table.types.logical.utils.LogicalTypeChecks.getPrecision;
import static org.apache.flink.table.types.logical.utils.LogicalTypeChecks.getScale;

import io.tidemark.merge.table.TypeFamily;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

/**
 * ClickHouse's types by their names.
 *
 * @param serverZone that of a time column which names none
 * @param modern whether the server has {@code DateTime64} and {@code Date32} over their full ranges
 */
record TypeNames(ZoneId serverZone, boolean modern) {
    /** A type that we can write. */
    record Known(ValueType type, TypeFamily family) {}

    private static final Pattern NAME = Pattern.compile("(?s)(\\w+)(?:\\((.*)\\))?");
    private static final Pattern INTEGER = Pattern.compile("(U?)Int(\\d+)");
    private static final Pattern ENUM_VALUE =
            Pattern.compile("'((?:[^'\\\\]|\\\\.)*+)' = (-?\\d+)");
    private static final Pattern ZONE = Pattern.compile("'(.+)'");
    private static final LocalDate FIRST_DAY = LocalDate.of(1900, 1, 1);
    private static final LocalDate LAST_DAY = LocalDate.of(2299, 12, 31);

    /** Old servers show a later {@code Date} or {@code DateTime} wrongly. */
    private static final LocalDate OLD_LAST_DAY = LocalDate.of(2105, 12, 30);

    private static final ValueType BOOL =
            new ValueType.Whole(1, BigInteger.ZERO, BigInteger.ONE, TypeNames::wholeNumber);

    /** The type of a column that we create. */
    String of(LogicalType type) {
        String name =
                switch (type.getTypeRoot()) {
                    case BOOLEAN -> "UInt8";
                    case TINYINT -> "Int8";
                    case SMALLINT -> "Int16";
                    case INTEGER -> "Int32";
                    case BIGINT -> "Int64";
                    case FLOAT -> "Float32";
                    case DOUBLE -> "Float64";
                    case DECIMAL -> "Decimal(%s, %s)".formatted(getPrecision(type), getScale(type));
                    case DATE -> modern ? "Date32" : "Date";
                    case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
                            timestamp(getPrecision(type));
                    default -> "String";
                };
        return type.isNullable() ? "Nullable(" + name + ")" : name;
    }

    private String timestamp(int digits) {
        if (modern) {
            return "DateTime64(" + digits + ", 'UTC')";
        }
        return digits == 0 ? "DateTime('UTC')" : "String";
    }

    Optional<Known> find(String type) {
        Matcher parts = NAME.matcher(type);
        if (!parts.matches()) {
            return Optional.empty();
        }
        String arguments = requireNonNullElse(parts.group(2), "");
        return switch (parts.group(1)) {
            case "LowCardinality" -> find(arguments);
            case "Nullable" ->
                    find(arguments).map(it -> new Known(new ValueType.OrNull(it.type), it.family));
            case "String" -> known(new ValueType.Strings(0), TypeFamily.TEXT);
            case "FixedString" ->
                    known(new ValueType.Strings(Integer.parseInt(arguments)), TypeFamily.TEXT);
            case "Float32", "Float64" ->
                    known(new ValueType.Floating(type.equals("Float32")), TypeFamily.NUMBER);
            case "Bool" -> known(BOOL, TypeFamily.BOOLEAN);
            case "Decimal" -> known(decimal(arguments.split(", ?", 2)), TypeFamily.NUMBER);
            case "Date" -> {
                LocalDate last = modern ? LocalDate.ofEpochDay(0xffff) : OLD_LAST_DAY;
                yield known(days(2, LocalDate.EPOCH, last), TypeFamily.TIME);
            }
            case "Date32" -> known(days(4, FIRST_DAY, LAST_DAY), TypeFamily.TIME);
            case "DateTime" ->
                    known(ticks(4, 0, LocalDate.EPOCH, OLD_LAST_DAY, arguments), TypeFamily.TIME);
            case "DateTime64" ->
                    known(
                            ticks(8, arguments.charAt(0) - '0', FIRST_DAY, LAST_DAY, arguments),
                            TypeFamily.TIME);
            case "Enum8" -> known(enumeration(1, arguments), TypeFamily.OTHER);
            case "Enum16" -> known(enumeration(2, arguments), TypeFamily.OTHER);
            case "UUID" ->
                    known(integer(16, false, (text, declared) -> uuid(text)), TypeFamily.OTHER);
            default -> {
                Matcher integer = INTEGER.matcher(type);
                if (!integer.matches()) {
                    yield Optional.empty();
                }
                int width = Integer.parseInt(integer.group(2)) / 8;
                boolean signed = integer.group(1).isEmpty();
                yield known(integer(width, signed, TypeNames::wholeNumber), TypeFamily.NUMBER);
            }
        };
    }

    private static Optional<Known> known(ValueType type, TypeFamily family) {
        return Optional.of(new Known(type, family));
    }

    private static ValueType integer(
            int width, boolean signed, BiFunction<String, LogicalType, BigInteger> reader) {
        BigInteger above = BigInteger.ONE.shiftLeft(8 * width - (signed ? 1 : 0));
        return new ValueType.Whole(
                width,
                signed ? above.negate() : BigInteger.ZERO,
                above.subtract(BigInteger.ONE),
                reader);
    }

    private static BigInteger wholeNumber(String text, LogicalType declared) {
        if (declared.is(LogicalTypeRoot.BOOLEAN)) {
            return Boolean.parseBoolean(text) ? BigInteger.ONE : BigInteger.ZERO;
        }
        return declared.is(LogicalTypeFamily.INTEGER_NUMERIC)
                ? BigInteger.valueOf(Long.parseLong(text))
                : number(text).toBigIntegerExact();
    }

    /** A huge exponent in a user's text would take minutes to expand. */
    private static BigDecimal number(String text) {
        BigDecimal number = new BigDecimal(text);
        if (Math.abs((long) number.scale()) > 400) {
            throw new IllegalArgumentException();
        }
        return number;
    }

    private static ValueType decimal(String[] precisionAndScale) {
        int precision = Integer.parseInt(precisionAndScale[0]);
        int scale = Integer.parseInt(precisionAndScale[1]);
        BigInteger max = BigInteger.TEN.pow(precision).subtract(BigInteger.ONE);
        return new ValueType.Whole(
                precision <= 9 ? 4 : precision <= 18 ? 8 : precision <= 38 ? 16 : 32,
                max.negate(),
                max,
                (text, declared) ->
                        number(text).setScale(scale, RoundingMode.HALF_UP).unscaledValue());
    }

    private static ValueType days(int width, LocalDate first, LocalDate last) {
        return new ValueType.Whole(
                width,
                BigInteger.valueOf(first.toEpochDay()),
                BigInteger.valueOf(last.toEpochDay()),
                (text, declared) ->
                        BigInteger.valueOf(StagedTimes.local(text).toLocalDate().toEpochDay()));
    }

    /** Further digits of the seconds are dropped. */
    private ValueType ticks(
            int width, int digits, LocalDate first, LocalDate last, String arguments) {
        Matcher named = ZONE.matcher(arguments);
        ZoneId zone = named.find() ? ZoneId.of(named.group(1)) : serverZone;
        BigInteger perSecond = BigInteger.TEN.pow(digits);
        long nanosPerTick = 1_000_000_000 / perSecond.longValue();
        Function<Instant, BigInteger> toTicks =
                time ->
                        BigInteger.valueOf(time.getEpochSecond())
                                .multiply(perSecond)
                                .add(BigInteger.valueOf(time.getNano() / nanosPerTick));
        return new ValueType.Whole(
                width,
                toTicks.apply(first.atStartOfDay().toInstant(ZoneOffset.UTC)),
                toTicks.apply(last.atTime(LocalTime.MAX).toInstant(ZoneOffset.UTC))
                        .min(BigInteger.valueOf(Long.MAX_VALUE)),
                (text, declared) -> toTicks.apply(StagedTimes.instant(text, zone)));
    }

    private static ValueType enumeration(int width, String values) {
        Map<String, BigInteger> numbers =
                ENUM_VALUE
                        .matcher(values)
                        .results()
                        .collect(
                                toMap(
                                        value -> value.group(1).replaceAll("\\\\(.)", "$1"),
                                        value -> new BigInteger(value.group(2))));

        return new ValueType.Whole(
                width,
                Collections.min(numbers.values()),
                Collections.max(numbers.values()),
                (text, declared) ->
                        Optional.ofNullable(numbers.get(text))
                                .orElseThrow(IllegalArgumentException::new));
    }

    /** Stored as two little-endian halves, the high one first. */
    private static BigInteger uuid(String text) {
        String hex = text.replace("-", "");
        if (!text.equalsIgnoreCase(UUID.fromString(text).toString())) {
            throw new IllegalArgumentException();
        }
        return new BigInteger(hex.substring(16) + hex.substring(0, 16), 16);
    }
}
