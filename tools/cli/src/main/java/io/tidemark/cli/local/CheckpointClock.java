package io.tidemark.cli.local;

import io.tidemark.common.runtime.JobActivity;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.apache.flink.api.common.time.Deadline;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;

/**
 * Triggers a local job's checkpoints at its interval while it has something to commit. An idle job
 * is left to Flink's own timer, which is set slower, since a checkpoint costs the same with nothing
 * in it.
 */
final class CheckpointClock implements AutoCloseable {
    private static final Duration IDLE_INTERVAL = Duration.ofSeconds(30);

    /** Longer than a table takes to come to rest, and than a slot takes to be released. */
    private static final Duration LINGER = Duration.ofSeconds(12);

    private final Duration linger;

    private final long intervalMs;
    private final BooleanSupplier wasActive;
    private final Runnable onClose;
    private final ScheduledExecutorService timer =
            Executors.newSingleThreadScheduledExecutor(
                    new ExecutorThreadFactory("tidemark-checkpoints"));
    private Deadline idleFrom;
    private boolean failed;
    private final AtomicBoolean hurried = new AtomicBoolean();

    CheckpointClock(long intervalMs, Duration linger, BooleanSupplier wasActive, Runnable onClose) {
        this.intervalMs = intervalMs;
        this.linger = linger;
        this.wasActive = wasActive;
        this.onClose = onClose;
        idleFrom = Deadline.fromNow(linger);
    }

    /**
     * Slows the graph's own checkpoints down, so call it before the job is submitted. Empty for a
     * job that must keep its own timer.
     */
    static Optional<CheckpointClock> takeOver(StreamGraph graph, LocalScript script) {
        if (!script.mayIdle(graph)) {
            return Optional.empty();
        }
        long intervalMs = graph.getCheckpointConfig().getCheckpointInterval();
        graph.getCheckpointConfig().setCheckpointInterval(IDLE_INTERVAL.toMillis());
        JobActivity activity = JobActivity.watch(graph.getJobID());
        return Optional.of(
                new CheckpointClock(intervalMs, LINGER, activity::take, activity::close));
    }

    void start(Supplier<CompletableFuture<?>> checkpoint) {
        scheduleTick(checkpoint, intervalMs);
    }

    /** Counts as activity. */
    void hurry() {
        hurried.set(true);
    }

    private void scheduleTick(Supplier<CompletableFuture<?>> checkpoint, long delayMs) {
        var unused = timer.schedule(() -> tick(checkpoint), delayMs, TimeUnit.MILLISECONDS);
    }

    private void tick(Supplier<CompletableFuture<?>> checkpoint) {
        if (wasActive.getAsBoolean() || failed || hurried.getAndSet(false)) {
            idleFrom = Deadline.fromNow(linger);
        } else if (!idleFrom.hasTimeLeft()) {
            scheduleTick(checkpoint, intervalMs / 2);
            return;
        }
        Deadline next = Deadline.fromNow(Duration.ofMillis(intervalMs));
        // It fails while the job starts or restarts, and Flink itself reports any other cause.
        var unused =
                checkpoint
                        .get()
                        .whenCompleteAsync(
                                (id, failure) -> {
                                    failed = failure != null;
                                    scheduleTick(checkpoint, next.timeLeft().toMillis());
                                },
                                timer);
    }

    @Override
    public void close() {
        timer.shutdownNow();
        onClose.run();
    }
}
