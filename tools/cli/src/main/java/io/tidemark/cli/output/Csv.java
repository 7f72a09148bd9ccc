package io.tidemark.cli.output;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** CSV as in RFC 4180. NULL is an empty field, and an empty string is {@code ""}. */
public final class Csv {
    private static final String FORMULA_STARTS = "=+-@\t\r";

    private Csv() {}

    public static String header(List<String> names) {
        return names.stream().map(name -> field(name, true)).collect(joining(","));
    }

    static String line(List<@Nullable String> cells, RowType type) {
        return IntStream.range(0, cells.size())
                .mapToObj(
                        i ->
                                field(
                                        cells.get(i),
                                        type.getTypeAt(i).is(LogicalTypeFamily.CHARACTER_STRING)))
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
        String safe = isText && startsFormula(value.charAt(0)) ? "'" + value : value;
        return needsQuotes(safe) ? '"' + safe.replace("\"", "\"\"") + '"' : safe;
    }

    public static boolean startsFormula(int character) {
        return FORMULA_STARTS.indexOf(character) >= 0;
    }

    private static boolean needsQuotes(String value) {
        for (int i = 0; i < value.length(); i++) {
            char c = value.charAt(i);
            if (c == '"' || c == ',' || c == '\r' || c == '\n') {
                return true;
            }
        }
        return false;
    }
}
