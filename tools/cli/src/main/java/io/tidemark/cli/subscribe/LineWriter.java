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

/** Spells and writes batches in order, in a thread of its own, while the next ones are fetched. */
final class LineWriter implements AutoCloseable {
    private static final int MAX_WAITING_BATCHES = 8;

    private final Lines lines;
    private final Destination destination;
    private final LineBuffer buffer = new LineBuffer();
    private final ExecutorService thread = Executors.newSingleThreadExecutor();
    private final Deque<CompletableFuture<?>> waiting = new ArrayDeque<>();

    /** Each follows the one before it, so that nothing is written behind a failure. */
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

    private void enqueue(Runnable spelling) {
        last =
                last.thenRunAsync(
                        () -> {
                            spelling.run();
                            destination.write(buffer);
                        },
                        thread);
        waiting.add(last);
    }

    /** Waits until all has been written, and saves it with the position behind it. */
    void save(Map<Integer, Long> position) {
        await(last);
        destination.save(position, lines.header());
    }

    private static void await(CompletableFuture<?> batch) {
        try {
            batch.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof NonRecoverableException refusal ? refusal : e;
        }
    }

    @Override
    public void close() {
        last.exceptionally(reportedElsewhere -> null).join();
        thread.shutdown();
    }
}
