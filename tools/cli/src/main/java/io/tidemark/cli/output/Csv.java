package io.tidemark.cli.output;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** CSV as in RFC 4180. NULL is an empty field, and an empty string is {@code ""}. */
public final class Csv {
    private static final String FORMULA_STARTS = "=+-@\t\r";

    private static final char[] NEEDS_QUOTES = {'"', ',', '\r', '\n'};

    private Csv() {}

    public static String header(List<String> names) {
        return names.stream().map(name -> field(name, true)).collect(joining(","));
    }

    static String line(List<@Nullable String> cells, RowType type) {
        IntPredicate isText = i -> type.getTypeAt(i).is(LogicalTypeFamily.CHARACTER_STRING);
        return IntStream.range(0, cells.size())
                .mapToObj(i -> field(cells.get(i), isText.test(i)))
                .collect(joining(","));
    }

    /** Text that a spreadsheet would run as a formula gets an apostrophe in front. */
    public static String field(@Nullable String value, boolean isText) {
        if (value == null) {
            return "";
        }
        if (value.isEmpty()) {
            return "\"\"";
        }
        String safe = isText && FORMULA_STARTS.indexOf(value.charAt(0)) >= 0 ? "'" + value : value;
        return StringUtils.containsAny(safe, NEEDS_QUOTES)
                ? '"' + safe.replace("\"", "\"\"") + '"'
                : safe;
    }
}
