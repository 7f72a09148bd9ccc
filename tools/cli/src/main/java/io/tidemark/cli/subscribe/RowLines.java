package io.tidemark.cli.subscribe;

import static java.util.stream.Collectors.joining;

import io.tidemark.cli.output.Csv;
import io.tidemark.cli.output.OutputFormat;
import io.tidemark.cli.output.TextTable;
import io.tidemark.cli.subscribe.UntypedChange.Cell;
import io.tidemark.cli.topics.MessageBatch;
import io.tidemark.common.changelog.kafka.TableMeta;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Changes as CSV or as a table: a line for each image, with its sign. The header holds the columns
 * of all tables. If a row brings a further one, a longer header is written before it.
 */
final class RowLines implements Lines {
    private final boolean csv;
    private final List<TableMeta> tables;
    private final boolean withTable;
    private final List<String> leading;
    private final Map<String, Integer> places = new LinkedHashMap<>();
    private @Nullable Cell[] line = {};
    private boolean headed;

    /**
     * {@code header} is what {@link #header()} gave for the lines that the destination already has.
     */
    RowLines(OutputFormat format, List<TableMeta> tables, boolean withTable, List<String> header) {
        this.csv = format == OutputFormat.CSV;
        this.tables = tables;
        this.withTable = withTable;
        this.leading = withTable ? List.of("op", "table") : List.of("op");
        header.stream().skip(1).forEach(column -> places.put(column, places.size()));
        this.headed = !header.isEmpty() && header.get(0).equals(String.join(",", leading));
    }

    @Override
    public void begin(LineBuffer out) {
        widen(tables.stream().flatMap(table -> table.columnNames().stream()).toList(), out);
    }

    @Override
    public void write(MessageBatch.Message message, LineBuffer out) {
        TableMeta meta = message.meta();
        if (meta != null) {
            describe(meta, out);
            return;
        }
        UntypedChange change = UntypedChange.of(message);
        if (change.before() != null && !change.before().isEmpty()) {
            write(change.after() == null ? "-D" : "-U", change.table(), change.before(), out);
        }
        if (change.after() != null) {
            write(change.before() == null ? "+I" : "+U", change.table(), change.after(), out);
        }
    }

    private void describe(TableMeta meta, LineBuffer out) {
        if (!csv) {
            out.add(
                            TextTable.openLine(
                                    List.of(
                                            "# "
                                                    + meta.table()
                                                    + meta.columns().stream()
                                                            .map(
                                                                    column ->
                                                                            column.name()
                                                                                    + " "
                                                                                    + column.type())
                                                            .collect(joining(", ", " (", ")"))
                                                    + (meta.key().isEmpty()
                                                            ? ""
                                                            : " key ("
                                                                    + String.join(", ", meta.key())
                                                                    + ")"))))
                    .add('\n');
        }
        widen(meta.columnNames(), out);
    }

    private void widen(List<String> columns, LineBuffer out) {
        int known = places.size();
        columns.forEach(column -> places.putIfAbsent(column, places.size()));
        line = new Cell[places.size()];
        if (places.size() > known || (!headed && known > 0)) {
            headed = true;
            List<String> names =
                    Stream.concat(leading.stream().skip(1), places.keySet().stream()).toList();
            out.add(csv ? "op," + Csv.header(names) : "op  " + TextTable.openLine(names)).add('\n');
        }
    }

    private void write(String sign, @Nullable String table, List<Cell> row, LineBuffer out) {
        if (!arrange(row)) {
            widen(row.stream().map(Cell::column).toList(), out);
            arrange(row);
        }
        out.add(sign);
        if (csv) {
            if (withTable) {
                out.add(',').add(Csv.field(table, true));
            }
            for (Cell cell : line) {
                out.add(',');
                if (cell != null) {
                    out.add(Csv.field(cell.value(), cell.isText()));
                }
            }
        } else {
            List<@Nullable String> cells =
                    new ArrayList<>(withTable ? Collections.singletonList(table) : List.of());
            Stream.of(line).forEach(cell -> cells.add(cell == null ? "" : cell.value()));
            out.add("  ").add(TextTable.openLine(cells).stripTrailing());
        }
        out.add('\n');
    }

    /** Puts each cell under its column. False if the header lacks one. */
    private boolean arrange(List<Cell> row) {
        Arrays.fill(line, null);
        for (Cell cell : row) {
            Integer place = places.get(cell.column());
            if (place == null) {
                return false;
            }
            line[place] = cell;
        }
        return true;
    }

    /** The first entry holds the leading columns, which a later run may be told to change. */
    @Override
    public List<String> header() {
        return headed
                ? Stream.concat(Stream.of(String.join(",", leading)), places.keySet().stream())
                        .toList()
                : List.of();
    }
}
