package io.tidemark.cli.output;

import io.tidemark.cli.console.Terminal;
import io.tidemark.cli.local.LocalScript;
import io.tidemark.cli.local.LocalSink;
import io.tidemark.common.change.Change;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.EventSerializer;
import io.tidemark.common.plan.ScriptPlan;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.jspecify.annotations.Nullable;

/** Prints one SELECT: its final table if its input ends, and else each change as it comes. */
public final class SelectPrinter {
    private final ScriptPlan.Selection selection;
    private final OutputFormat format;
    private final Terminal terminal;
    private final List<BinaryRowData> table = new ArrayList<>();
    private final LocalSink sink;
    private @Nullable Consumer<Change> changes;

    public SelectPrinter(
            LocalScript script,
            ScriptPlan.Selection selection,
            OutputFormat format,
            Terminal terminal) {
        this.selection = selection;
        this.format = format;
        this.terminal = terminal;
        DataStream<Event> toPrint = selection.changes();
        if (selection.bounded()) {
            toPrint =
                    new FinalTableOperator(selection.shape(), script.name(), script.isResumable())
                            .after(toPrint, selection.uid() + "/table", EventSerializer.TYPE)
                            .setParallelism(1);
        }
        this.sink = LocalSink.attach(toPrint, this::accept);
    }

    private synchronized void accept(Change change) {
        if (selection.bounded()) {
            table.add(change.row());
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

    public boolean awaitsEnd() {
        return selection.bounded();
    }

    public synchronized void finish() {
        if (selection.bounded()) {
            format.printTable(selection.shape(), table, terminal.out());
        }
    }

    public void detach() {
        sink.close();
    }
}
