package io.tidemark.cli.subscribe;

import static java.util.stream.Collectors.joining;

import io.tidemark.cli.console.TextTable;
import io.tidemark.cli.output.Csv;
import io.tidemark.cli.output.OutputFormat;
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
 * Formats changes as CSV or as a text table: one line for each row image, led by +I, -U, +U or -D.
 * The header holds the columns of all tables. A row with a new column is preceded by a longer
 * header.
 */
final class RowLines implements Lines {
    private final boolean csv;
    private final List<TableMeta> tables;
    private final boolean withTable;
    private final List<String> leading;
    private final Map<String, Integer> columnIndexes = new LinkedHashMap<>();
    private @Nullable Cell[] line = {};
    private boolean headerWritten;

    /**
     * {@code header} is what {@link #header()} gave for the lines that the destination already has.
     */
    RowLines(OutputFormat format, List<TableMeta> tables, boolean withTable, List<String> header) {
        this.csv = format == OutputFormat.CSV;
        this.tables = tables;
        this.withTable = withTable;
        this.leading = withTable ? List.of("op", "table") : List.of("op");
        header.stream().skip(1).forEach(column -> columnIndexes.put(column, columnIndexes.size()));
        this.headerWritten = !header.isEmpty() && header.get(0).equals(String.join(",", leading));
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
            String columns =
                    meta.columns().stream()
                            .map(column -> column.name() + " " + column.type())
                            .collect(joining(", ", " (", ")"));
            String key = meta.key().isEmpty() ? "" : " key (" + String.join(", ", meta.key()) + ")";
            out.add(TextTable.openLine(List.of("# " + meta.table() + columns + key))).add('\n');
        }
        widen(meta.columnNames(), out);
    }

    private void widen(List<String> columns, LineBuffer out) {
        int known = columnIndexes.size();
        columns.forEach(column -> columnIndexes.putIfAbsent(column, columnIndexes.size()));
        line = new Cell[columnIndexes.size()];
        if (columnIndexes.size() > known || (!headerWritten && known > 0)) {
            headerWritten = true;
            List<String> names =
                    Stream.concat(leading.stream().skip(1), columnIndexes.keySet().stream())
                            .toList();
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
            Integer index = columnIndexes.get(cell.column());
            if (index == null) {
                return false;
            }
            line[index] = cell;
        }
        return true;
    }

    /** The first entry is "op" or "op,table", so that a later run notices if that has changed. */
    @Override
    public List<String> header() {
        return headerWritten
                ? Stream.concat(
                                Stream.of(String.join(",", leading)),
                                columnIndexes.keySet().stream())
                        .toList()
                : List.of();
    }
}
