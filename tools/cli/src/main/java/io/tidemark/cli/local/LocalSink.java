package io.tidemark.cli.local;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.change.Change;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.EventWire;
import io.tidemark.common.runtime.Step;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.apache.flink.streaming.api.datastream.DataStream;

/** Hands the changes of a job on an embedded cluster to code in the same process. */
public final class LocalSink implements AutoCloseable {
    // Flink copies an operator by serializing it, so the operator finds its consumer by an id.
    private static final Map<UUID, Consumer<Change>> CONSUMERS = new ConcurrentHashMap<>();

    private final UUID id = UUID.randomUUID();

    private LocalSink() {}

    /** The consumer is called from one task thread. After a restart it may see changes again. */
    public static LocalSink attach(DataStream<Event> changes, Consumer<Change> consumer) {
        LocalSink sink = new LocalSink();
        CONSUMERS.put(sink.id, consumer);
        new HandOver(sink.id)
                .after(changes, "print:" + changes.getId(), EventWire.TYPE)
                .setParallelism(1);
        return sink;
    }

    @Override
    public void close() {
        CONSUMERS.remove(id);
    }

    private static final class HandOver extends Step<Event, Event> {
        private static final long serialVersionUID = 1L;

        private final UUID id;

        HandOver(UUID id) {
            this.id = id;
        }

        @Override
        protected void process(Event event) {
            if (event instanceof Change change) {
                requireNonNull(CONSUMERS.get(id)).accept(change);
            }
        }
    }
}
