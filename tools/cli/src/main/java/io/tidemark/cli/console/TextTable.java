package io.tidemark.cli.console;

import java.io.PrintStream;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Rows in aligned columns, for a terminal. */
public final class TextTable {
    private static final int OPEN_WIDTH = 20;

    private TextTable() {}

    public static void print(
            List<String> header,
            List<? extends List<? extends @Nullable String>> rows,
            PrintStream out) {
        linesOf(header, rows).forEach(out::println);
    }

    public static Stream<String> linesOf(
            List<String> header, List<? extends List<? extends @Nullable String>> rows) {
        int[] widths = header.stream().mapToInt(name -> TextWidth.of(printable(name))).toArray();
        for (List<? extends @Nullable String> row : rows) {
            Arrays.setAll(widths, i -> Math.max(widths[i], TextWidth.of(printable(row.get(i)))));
        }
        return Stream.concat(
                        Stream.of(header, Arrays.stream(widths).mapToObj("-"::repeat).toList()),
                        rows.stream())
                .map(cells -> line(cells, i -> widths[i]));
    }

    /** One line of a table whose later rows are not known yet. */
    public static String openLine(List<? extends @Nullable String> cells) {
        return line(cells, i -> OPEN_WIDTH);
    }

    private static String line(List<? extends @Nullable String> cells, IntUnaryOperator widths) {
        StringBuilder line = new StringBuilder();
        for (int i = 0; i < cells.size(); i++) {
            String cell = printable(cells.get(i));
            int padding = 2 + Math.max(0, widths.applyAsInt(i) - TextWidth.of(cell));
            line.append(cell).append(i == cells.size() - 1 ? "" : " ".repeat(padding));
        }
        return line.toString();
    }

    private static String printable(@Nullable String value) {
        return value == null ? "NULL" : TextWidth.printable(value);
    }
}
