package io.tidemark.cli.subscribe;

import io.tidemark.cli.topics.MessageBatch;
import io.tidemark.common.error.NonRecoverableException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Formats and writes batches in order, in its own thread, while the next ones are fetched. */
final class LineWriter implements AutoCloseable {
    private static final int MAX_WAITING_BATCHES = 8;

    private final Lines lines;
    private final Destination destination;
    private final LineBuffer buffer = new LineBuffer();
    private final ExecutorService thread = Executors.newSingleThreadExecutor();
    private final Deque<CompletableFuture<?>> waiting = new ArrayDeque<>();

    /** The newest batch. Each is chained to the one before, so none is written after a failure. */
    private CompletableFuture<?> last = CompletableFuture.completedFuture(null);

    LineWriter(Lines lines, Destination destination) {
        this.lines = lines;
        this.destination = destination;
        enqueue(() -> lines.begin(buffer));
    }

    /** Throws if an earlier batch has failed. */
    void write(List<MessageBatch.Message> messages) {
        if (!messages.isEmpty()) {
            enqueue(() -> messages.forEach(message -> lines.write(message, buffer)));
        }
        while (!waiting.isEmpty()
                && (waiting.size() > MAX_WAITING_BATCHES || waiting.element().isDone())) {
            await(waiting.remove());
        }
    }

    private void enqueue(Runnable formatting) {
        last =
                last.thenRunAsync(
                        () -> {
                            formatting.run();
                            destination.write(buffer);
                        },
                        thread);
        waiting.add(last);
    }

    /** Waits until every batch is written, and then saves them with these offsets. */
    void save(Map<Integer, Long> position) {
        await(last);
        destination.save(position, lines.header());
    }

    private static void await(CompletableFuture<?> batch) {
        try {
            batch.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof NonRecoverableException failure ? failure : e;
        }
    }

    @Override
    public void close() {
        last.exceptionally(reportedElsewhere -> null).join();
        thread.shutdown();
    }
}
