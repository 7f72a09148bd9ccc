package io.tidemark.cli.output;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** CSV as in RFC 4180. NULL is an empty field, and an empty string is {@code ""}. */
final class Csv {
    private static final Pattern NEEDS_QUOTES = Pattern.compile("^$|[\",\r\n]");
    private static final Pattern FORMULA = Pattern.compile("^[=+\\-@\t\r]");

    private Csv() {}

    static String header(List<String> names) {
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
    private static String field(@Nullable String value, boolean isText) {
        if (value == null) {
            return "";
        }
        String safe = isText && FORMULA.matcher(value).find() ? "'" + value : value;
        return NEEDS_QUOTES.matcher(safe).find() ? '"' + safe.replace("\"", "\"\"") + '"' : safe;
    }
}
