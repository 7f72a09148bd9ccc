package io.tidemark.common.runtime;

import io.tidemark.common.change.Event;
import io.tidemark.common.change.LaneSignal;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceSplit;
import org.apache.flink.core.io.InputStatus;

/** Wraps another connector's reader, to put {@link LaneSignal}s in front of its records. */
public abstract class SignallingReader<S extends SourceSplit> implements SourceReader<Event, S> {
    private final SourceReader<Event, S> reader;
    private final Queue<LaneSignal> signals = new ArrayDeque<>();
    private CompletableFuture<Void> available = new CompletableFuture<>();

    protected SignallingReader(SourceReader<Event, S> reader) {
        this.reader = reader;
    }

    protected final void signal(LaneSignal signal) {
        signals.add(signal);
        available.complete(null);
    }

    @Override
    public InputStatus pollNext(ReaderOutput<Event> output) throws Exception {
        while (!signals.isEmpty()) {
            output.collect(signals.remove());
        }
        return reader.pollNext(output);
    }

    @Override
    public CompletableFuture<Void> isAvailable() {
        CompletableFuture<Void> either = new CompletableFuture<>();
        available = either;
        if (signals.isEmpty()) {
            var unused =
                    reader.isAvailable().whenComplete((nothing, failure) -> either.complete(null));
        } else {
            either.complete(null);
        }
        return either;
    }

    @Override
    public void start() {
        reader.start();
    }

    @Override
    public void addSplits(List<S> splits) {
        reader.addSplits(splits);
    }

    @Override
    public List<S> snapshotState(long checkpointId) {
        return reader.snapshotState(checkpointId);
    }

    @Override
    public void notifyNoMoreSplits() {
        reader.notifyNoMoreSplits();
    }

    @Override
    public void handleSourceEvents(SourceEvent event) {
        reader.handleSourceEvents(event);
    }

    @Override
    public void notifyCheckpointComplete(long checkpointId) throws Exception {
        reader.notifyCheckpointComplete(checkpointId);
    }

    @Override
    public void notifyCheckpointAborted(long checkpointId) throws Exception {
        reader.notifyCheckpointAborted(checkpointId);
    }

    @Override
    public void close() throws Exception {
        reader.close();
    }
}
