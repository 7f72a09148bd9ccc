package io.tidemark.bench.support;

import io.tidemark.cli.console.TextTable;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A table of measurements, whose last column says whether each result was right. */
public final class ResultTable {
    private final List<List<String>> rows = new ArrayList<>();
    private boolean allRight = true;

    /** Adds a row, and returns it as one line for a progress message. */
    public String add(boolean right, String... cells) {
        allRight &= right;
        rows.add(append(cells, right ? "right" : "WRONG"));
        return String.join("  ", rows.get(rows.size() - 1));
    }

    public boolean allRight() {
        return allRight;
    }

    /** The header names all columns but the last. */
    public void print(String... header) {
        TextTable.print(append(header, "result"), rows, System.out);
    }

    private static List<String> append(String[] cells, String last) {
        return Stream.concat(Stream.of(cells), Stream.of(last)).toList();
    }
}
