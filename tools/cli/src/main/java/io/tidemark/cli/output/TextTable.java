package io.tidemark.cli.output;

import static com.ibm.icu.lang.UCharacter.EastAsianWidth.FULLWIDTH;
import static com.ibm.icu.lang.UCharacter.EastAsianWidth.WIDE;

import com.ibm.icu.lang.UCharacter;
import com.ibm.icu.lang.UProperty;
import java.io.PrintStream;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Rows in aligned columns, for a terminal. */
public final class TextTable {
    private static final int OPEN_WIDTH = 20;
    private static final Pattern CONTROL = Pattern.compile("\\p{Cc}");

    private TextTable() {}

    public static void print(
            List<String> header,
            List<? extends List<? extends @Nullable String>> rows,
            PrintStream out) {
        int[] widths = header.stream().mapToInt(name -> width(printable(name))).toArray();
        for (List<? extends @Nullable String> row : rows) {
            Arrays.setAll(widths, i -> Math.max(widths[i], width(printable(row.get(i)))));
        }
        out.println(line(header, i -> widths[i]));
        out.println(line(Arrays.stream(widths).mapToObj("-"::repeat).toList(), i -> widths[i]));
        rows.forEach(row -> out.println(line(row, i -> widths[i])));
    }

    /** One line of a table whose later rows are not known yet. */
    public static String openLine(List<? extends @Nullable String> cells) {
        return line(cells, i -> OPEN_WIDTH);
    }

    private static String line(List<? extends @Nullable String> cells, IntUnaryOperator widths) {
        StringBuilder line = new StringBuilder();
        for (int i = 0; i < cells.size(); i++) {
            String cell = printable(cells.get(i));
            int padding = 2 + Math.max(0, widths.applyAsInt(i) - width(cell));
            line.append(cell).append(i == cells.size() - 1 ? "" : " ".repeat(padding));
        }
        return line.toString();
    }

    /** A value must not be able to move the cursor or start a line. */
    private static String printable(@Nullable String value) {
        return value == null
                ? "NULL"
                : CONTROL.matcher(value)
                        .replaceAll(
                                control -> "\\\\x%02x".formatted((int) control.group().charAt(0)));
    }

    private static int width(String text) {
        return text.codePoints()
                .map(c -> UCharacter.getIntPropertyValue(c, UProperty.EAST_ASIAN_WIDTH))
                .map(kind -> kind == WIDE || kind == FULLWIDTH ? 2 : 1)
                .sum();
    }
}
