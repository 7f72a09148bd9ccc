package io.tidemark.cli.output;

import static java.util.Objects.requireNonNull;

import io.tidemark.cli.console.TextTable;
import io.tidemark.common.change.Change;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.format.RowWriter;
import io.tidemark.common.format.message.MessageWriter;
import io.tidemark.common.script.Secrets;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.RowType.RowField;
import org.apache.flink.table.types.logical.VarCharType;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/** The values of {@code --output}. */
public enum OutputFormat {
    TABLE,
    JSONL,
    CSV;

    void printTable(TableShape shape, List<? extends RowData> rows, PrintStream out) {
        RowWriter writer = new RowWriter(shape.rowType());
        List<String> header = shape.rowType().getFieldNames();
        switch (this) {
            case TABLE -> TextTable.print(header, rows.stream().map(writer::cells).toList(), out);
            case JSONL -> rows.forEach(row -> out.println(writer.toText(row)));
            case CSV -> {
                out.println(Csv.header(header));
                rows.forEach(row -> out.println(Csv.line(writer.cells(row), shape.rowType())));
            }
        }
    }

    /** Rows of texts. Only a table waits for the last, to align them. */
    public interface TextRows extends AutoCloseable {
        void add(List<? extends @Nullable String> cells);

        @Override
        default void close() {}
    }

    public TextRows open(List<String> header, PrintStream out) {
        RowType type =
                new RowType(
                        header.stream()
                                .map(name -> new RowField(name, VarCharType.STRING_TYPE))
                                .toList());
        return switch (this) {
            case TABLE -> new AlignedRows(header, new ArrayList<>(), out);
            case JSONL -> {
                RowWriter writer = new RowWriter(type);
                yield cells ->
                        out.println(
                                writer.toText(
                                        GenericRowData.of(
                                                cells.stream()
                                                        .map(StringData::fromString)
                                                        .toArray())));
            }
            case CSV -> {
                out.println(Csv.header(header));
                yield cells -> out.println(Csv.line(new ArrayList<@Nullable String>(cells), type));
            }
        };
    }

    private record AlignedRows(
            List<String> header, List<List<? extends @Nullable String>> rows, PrintStream out)
            implements TextRows {
        @Override
        public void add(List<? extends @Nullable String> cells) {
            rows.add(cells);
        }

        @Override
        public void close() {
            TextTable.print(header, rows, out);
        }
    }

    /** Prints the header at once, and returns what prints each change. */
    Consumer<Change> changePrinter(TableShape shape, PrintStream out) {
        if (this == JSONL) {
            MessageWriter messages = new MessageWriter(shape);
            return change -> out.println(messages.toText(change));
        }
        RowWriter writer = new RowWriter(shape.rowType());
        List<String> header = shape.rowType().getFieldNames();
        out.println(this == CSV ? "op," + Csv.header(header) : "op  " + TextTable.openLine(header));
        BiConsumer<String, @Nullable RowData> line =
                (op, row) -> {
                    if (row != null) {
                        out.println(
                                this == CSV
                                        ? op + "," + Csv.line(writer.cells(row), shape.rowType())
                                        : op + "  " + TextTable.openLine(writer.cells(row)));
                    }
                };
        return change -> {
            line.accept(change.after() == null ? "-D" : "-U", change.before());
            line.accept(change.before() == null ? "+I" : "+U", change.after());
        };
    }

    /**
     * The answer to a SHOW, DESCRIBE or EXPLAIN, alike in every format. One text gets a row for
     * each line.
     */
    public void print(TableResult listing, Secrets secrets, PrintStream out) {
        List<List<@Nullable String>> rows = new ArrayList<>();
        for (Iterator<Row> found = listing.collect(); found.hasNext(); ) {
            Row row = found.next();
            rows.add(
                    IntStream.range(0, row.getArity())
                            .mapToObj(row::getField)
                            .map(cell -> cell == null ? null : secrets.hideIn(cell.toString()))
                            .toList());
        }
        if (rows.size() == 1 && rows.get(0).size() == 1 && rows.get(0).get(0) != null) {
            rows =
                    requireNonNull(rows.get(0).get(0))
                            .lines()
                            .map(Collections::<@Nullable String>singletonList)
                            .toList();
        }
        TextTable.print(listing.getResolvedSchema().getColumnNames(), rows, out);
    }
}
