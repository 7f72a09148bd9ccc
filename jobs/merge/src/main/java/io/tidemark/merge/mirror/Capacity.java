package io.tidemark.merge.mirror;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.tidemark.common.jdbc.DatabaseProduct;
import java.math.BigInteger;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Which values a column's type can hold, read from its name in any of the three databases. Types of
 * one kind differ in their bounds.
 *
 * @param low the lowest number; zero for other kinds
 * @param high the highest number, or the greatest length
 * @param digits how many it keeps after the point of a number or of the seconds
 * @param labels of a MySQL enum or set, with their quotes
 * @param characters MySQL's character set
 */
record Capacity(
        String kind,
        BigInteger low,
        BigInteger high,
        int digits,
        List<String> labels,
        String characters) {
    private static final Pattern NAME =
            Pattern.compile(
                    "(?s)(?:Nullable\\()?(?:(?:\"(?:[^\"]|\"\")*+\"|\\w+)\\.)?(?<name>\"(?:[^\"]|\"\")*+\"|[^(\\[]+?)(?:\\((?<arguments>(?:[^')]|'(?:[^'\\\\]|''|\\\\.)*+')*+)\\))?(?<zone>"
                        + " with(?:out)? time zone)?(?<unsigned> unsigned)?(?: zerofill)?(?:"
                        + " CHARACTER SET (?<characters>\\w+) COLLATE \\w+)?(?<array>\\[])?\\)?");

    private static final Pattern LABEL = Pattern.compile("(?s)'(?:[^'\\\\]|''|\\\\.)*+'");
    private static final Pattern CLICKHOUSE_INTEGER = Pattern.compile("(u?)int(\\d+)");
    private static final Map<String, Integer> INTEGER_BITS =
            Map.of(
                    "tinyint",
                    8,
                    "smallint",
                    16,
                    "mediumint",
                    24,
                    "int",
                    32,
                    "integer",
                    32,
                    "bigint",
                    64);
    private static final Map<String, Integer> LENGTH_BITS = Map.of("tiny", 8, "", 16, "medium", 24);
    private static final BigInteger ANY = BigInteger.ONE.shiftLeft(1 << 12);
    private static final BigInteger EXACT_IN_A_DOUBLE = BigInteger.ONE.shiftLeft(53);

    private static final String NUMBER = "number";
    private static final String FLOAT = "float";
    private static final String TEXT = "text";
    private static final String PADDED = "padded text";
    private static final String BYTES = "bytes";
    private static final String DATE = "date";
    private static final String LOCAL = "local time";
    private static final String INSTANT = "instant";

    static Capacity of(String type, DatabaseProduct product) {
        Matcher parts = NAME.matcher(type);
        if (!parts.matches()) {
            return sized(type, ANY, 0);
        }
        Capacity one = ofElement(parts, product == DatabaseProduct.MYSQL);
        return new Capacity(
                one.kind + requireNonNullElse(parts.group("array"), ""),
                one.low,
                one.high,
                one.digits,
                one.labels,
                requireNonNullElse(parts.group("characters"), "utf8mb4"));
    }

    private static Capacity ofElement(Matcher parts, boolean mysql) {
        String name = parts.group("name").replace("\"", "").toLowerCase(Locale.ROOT);
        String arguments = requireNonNullElse(parts.group("arguments"), "");
        List<Integer> numbers =
                Stream.of(arguments.split(", ?", -1))
                        .filter(part -> part.matches("-?\\d{1,9}"))
                        .map(Integer::valueOf)
                        .toList();
        BigInteger length = numbers.isEmpty() ? ANY : BigInteger.valueOf(numbers.get(0));
        int precision = numbers.isEmpty() ? (mysql ? 0 : 6) : numbers.get(0);
        Matcher clickHouse = CLICKHOUSE_INTEGER.matcher(name);
        if (clickHouse.matches()) {
            return integer(Integer.parseInt(clickHouse.group(2)), !clickHouse.group(1).isEmpty());
        } else if (INTEGER_BITS.containsKey(name)) {
            return integer(INTEGER_BITS.get(name), parts.group("unsigned") != null);
        } else if (name.matches("(tiny|medium|long)?(text|blob)")) {
            Integer bits = mysql ? LENGTH_BITS.get(name.substring(0, name.length() - 4)) : null;
            return sized(
                    name.endsWith("text") ? TEXT : BYTES,
                    bits == null ? ANY : BigInteger.ONE.shiftLeft(bits),
                    0);
        }
        return switch (name) {
            case "boolean" -> mysql ? integer(8, false) : sized(name, ANY, 0);
            case "numeric", "decimal" -> decimal(numbers);
            case "real", "float", "float32" -> sized(FLOAT, BigInteger.ONE, 0);
            case "double", "double precision", "float64" -> sized(FLOAT, BigInteger.TWO, 0);
            case "character varying", "varchar", "string" -> sized(TEXT, length, 0);
            case "character", "char", "bpchar" -> sized(PADDED, length, 0);
            case "varbinary", "bytea" -> sized(BYTES, length, 0);
            case "date", "date32" ->
                    sized(DATE, name.equals("date") ? BigInteger.ZERO : BigInteger.ONE, 0);
            case "timestamp" ->
                    sized(
                            " with time zone".equals(parts.group("zone")) ? INSTANT : LOCAL,
                            mysql ? BigInteger.ONE : ANY,
                            precision);
            case "timestamptz" -> sized(INSTANT, ANY, precision);
            case "datetime", "datetime64" -> sized(LOCAL, ANY, numbers.isEmpty() ? 0 : precision);
            case "time" ->
                    sized(
                            " with time zone".equals(parts.group("zone")) ? "timetz" : name,
                            ANY,
                            precision);
            case "enum", "set" ->
                    new Capacity(
                            name,
                            BigInteger.ZERO,
                            ANY,
                            0,
                            LABEL.matcher(arguments).results().map(MatchResult::group).toList(),
                            "");
            case "bit", "bit varying", "binary", "interval" -> sized(name, length, 0);
            default -> sized(name + "(" + arguments + ")", ANY, 0);
        };
    }

    private static Capacity sized(String kind, BigInteger size, int digits) {
        return new Capacity(kind, BigInteger.ZERO, size, digits, List.of(), "");
    }

    private static Capacity integer(int bits, boolean unsigned) {
        BigInteger above = BigInteger.ONE.shiftLeft(unsigned ? bits : bits - 1);
        return new Capacity(
                NUMBER,
                unsigned ? BigInteger.ZERO : above.negate(),
                above.subtract(BigInteger.ONE),
                0,
                List.of(),
                "");
    }

    private static Capacity decimal(List<Integer> precisionAndScale) {
        int scale =
                precisionAndScale.isEmpty()
                        ? Integer.MAX_VALUE
                        : precisionAndScale.size() > 1 ? precisionAndScale.get(1) : 0;
        BigInteger high =
                precisionAndScale.isEmpty()
                        ? ANY
                        : BigInteger.TEN
                                .pow(Math.max(0, precisionAndScale.get(0) - scale))
                                .subtract(BigInteger.ONE);
        return new Capacity(NUMBER, high.negate(), high, scale, List.of(), "");
    }

    /** Whether it can hold every value of another type, with nothing lost. */
    boolean holds(Capacity other) {
        if (!characters.equals("utf8mb4") && !characters.equals(other.characters)) {
            return false;
        } else if (kind.equals(other.kind)
                || (kind.equals(TEXT) && other.kind.equals(PADDED))
                || (kind.equals(INSTANT) && other.kind.equals(LOCAL))) {
            return low.compareTo(other.low) <= 0
                    && high.compareTo(other.high) >= 0
                    && digits >= other.digits
                    && labels.containsAll(other.labels);
        }
        return switch (kind) {
            case TEXT ->
                    !other.isBinary()
                            && (high.bitLength() > Short.SIZE
                                    || (other.kind.equals(NUMBER)
                                            && high.longValue()
                                                    >= 2L
                                                            + other.high.toString().length()
                                                            + other.digits));
            case FLOAT ->
                    high.equals(BigInteger.TWO)
                            && other.kind.equals(NUMBER)
                            && other.digits == 0
                            && other.high.compareTo(EXACT_IN_A_DOUBLE) < 0;
            case LOCAL, INSTANT -> other.kind.equals(DATE) && high.equals(ANY);
            default -> false;
        };
    }

    private boolean isBinary() {
        return kind.equals(BYTES) || kind.equals("binary");
    }

    /**
     * The narrowest type that holds the values of both, if they are numbers or enums and neither
     * does.
     */
    static Optional<String> union(String one, String other, DatabaseProduct product) {
        Capacity first = of(one, product);
        Capacity second = of(other, product);
        if (!first.labels.isEmpty() && first.kind.equals(second.kind)) {
            return Optional.of(
                    Stream.concat(first.labels.stream(), second.labels.stream())
                                    .distinct()
                                    .collect(joining(",", first.kind + "(", ")"))
                            + other.substring(other.lastIndexOf(')') + 1));
        } else if (first.kind.equals(NUMBER) && second.kind.equals(NUMBER)) {
            int scale = Math.max(first.digits, second.digits);
            int precision = first.high.max(second.high).toString().length() + scale;
            String decimal = "Decimal(%s, %s)".formatted(precision, scale);
            return Optional.of(
                    other.startsWith("Nullable(") ? "Nullable(" + decimal + ")" : decimal);
        }
        return Optional.empty();
    }
}
