package io.tidemark.cli.local;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.change.Change;
import io.tidemark.common.change.Event;
import io.tidemark.common.runtime.BaseOperator;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.apache.flink.streaming.api.datastream.DataStream;

/** Hands the results of a job on an embedded cluster to code in the same process. */
public final class LocalSink implements AutoCloseable {
    // Flink copies an operator by serializing it, so the operator finds its consumer by an id.
    private static final Map<UUID, Consumer<Object>> CONSUMERS = new ConcurrentHashMap<>();

    private final UUID id = UUID.randomUUID();

    private LocalSink() {}

    /** The consumer is called from one task thread. After a restart it may see changes again. */
    public static LocalSink attach(DataStream<Event> changes, Consumer<Change> consumer) {
        return attach(changes, Change.class, consumer);
    }

    /** Elements of other classes are passed over. */
    public static <T> LocalSink attach(
            DataStream<? super T> elements, Class<T> wanted, Consumer<T> consumer) {
        LocalSink sink = new LocalSink();
        CONSUMERS.put(
                sink.id,
                element -> {
                    if (wanted.isInstance(element)) {
                        consumer.accept(wanted.cast(element));
                    }
                });
        sink.drain(elements);
        return sink;
    }

    private <E> void drain(DataStream<E> elements) {
        new HandOver<E>(id)
                .after(elements, "print:" + elements.getId(), elements.getType())
                .setParallelism(1);
    }

    @Override
    public void close() {
        CONSUMERS.remove(id);
    }

    private static final class HandOver<E> extends BaseOperator<E, E> {
        private final UUID id;

        HandOver(UUID id) {
            this.id = id;
        }

        @Override
        protected void process(E element) {
            requireNonNull(CONSUMERS.get(id)).accept(element);
        }
    }
}
