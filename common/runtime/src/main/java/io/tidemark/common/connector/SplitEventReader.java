package io.tidemark.common.connector;

import io.tidemark.common.change.Event;
import io.tidemark.common.change.SplitEvent;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceSplit;
import org.apache.flink.core.io.InputStatus;
import org.jspecify.annotations.Nullable;

/** Wraps another connector's reader, to put {@link SplitEvent}s in front of its records. */
public abstract class SplitEventReader<S extends SourceSplit>
        extends ForwardingSourceReader<Event, S> {

    private final Queue<Consumer<ReaderOutput<Event>>> actions = new ConcurrentLinkedQueue<>();
    private volatile CompletableFuture<Void> available = new CompletableFuture<>();
    private @Nullable CompletableFuture<Void> watched;

    private boolean suspended;

    protected SplitEventReader(SourceReader<Event, S> reader) {
        super(reader);
    }

    protected final void emitEvent(SplitEvent event) {
        runInTaskThread(output -> output.collect(event));
    }

    /** Runs an action in the task's thread, before the next record. Any thread may call this. */
    protected final void runInTaskThread(Consumer<ReaderOutput<Event>> action) {
        actions.add(action);
        available.complete(null);
    }

    /** Makes Flink call {@link #pollNext}, even if there is no record. */
    protected final void wake() {
        runInTaskThread(output -> {});
    }

    /** While it is suspended, only the actions run. */
    public final void setSuspended(boolean isSuspended) {
        suspended = isSuspended;
        wake();
    }

    @Override
    public InputStatus pollNext(ReaderOutput<Event> output) throws Exception {
        for (var action = actions.poll(); action != null; action = actions.poll()) {
            action.accept(output);
        }
        return suspended ? InputStatus.NOTHING_AVAILABLE : super.pollNext(output);
    }

    @Override
    public CompletableFuture<Void> isAvailable() {
        // Flink waits on the first future that it was given, until that one completes.
        if (available.isDone()) {
            available = new CompletableFuture<>();
        }
        CompletableFuture<Void> records = super.isAvailable();
        if ((records.isDone() && !suspended) || !actions.isEmpty()) {
            available.complete(null);
        } else if (records != watched && !suspended) {
            // Once for each future, or the callbacks of a silent source would pile up.
            watched = records;
            var unused = records.whenComplete((nothing, failure) -> available.complete(null));
        }
        return available;
    }
}
