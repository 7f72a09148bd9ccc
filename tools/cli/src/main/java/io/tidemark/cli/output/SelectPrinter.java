package io.tidemark.cli.output;

import io.tidemark.cli.Terminal;
import io.tidemark.cli.local.LocalSink;
import io.tidemark.common.change.Change;
import io.tidemark.common.plan.ScriptPlan;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.jspecify.annotations.Nullable;

/** Prints one SELECT: its final table if its input ends, and else each change as it comes. */
public final class SelectPrinter {
    private final ScriptPlan.Selection selection;
    private final OutputFormat format;
    private final Terminal terminal;
    private final Map<BinaryRowData, Integer> table = new LinkedHashMap<>();
    private final LocalSink sink;
    private @Nullable Consumer<Change> changes;

    private SelectPrinter(ScriptPlan.Selection selection, OutputFormat format, Terminal terminal) {
        this.selection = selection;
        this.format = format;
        this.terminal = terminal;
        this.sink = LocalSink.attach(selection.changes(), this::accept);
    }

    public static SelectPrinter attach(
            ScriptPlan.Selection selection, OutputFormat format, Terminal terminal) {
        return new SelectPrinter(selection, format, terminal);
    }

    private synchronized void accept(Change change) {
        if (selection.bounded()) {
            count(change.before(), -1);
            count(change.after(), 1);
            return;
        }
        if (changes == null) {
            changes = format.changePrinter(selection.shape(), terminal.out());
        }
        changes.accept(change);
        if (terminal.out().checkError()) {
            // The reader of our output, say head, has gone.
            terminal.requestStop();
        }
    }

    private void count(@Nullable BinaryRowData row, int copies) {
        if (row != null) {
            table.merge(row, copies, (held, more) -> held + more == 0 ? null : held + more);
        }
    }

    public boolean awaitsEnd() {
        return selection.bounded();
    }

    public synchronized void finish() {
        if (selection.bounded()) {
            format.printTable(
                    selection.shape(),
                    table.entrySet().stream()
                            .flatMap(
                                    row ->
                                            Collections.nCopies(
                                                    Math.max(0, row.getValue()), row.getKey())
                                                    .stream())
                            .toList(),
                    terminal.out());
        }
    }

    public void detach() {
        sink.close();
    }
}
