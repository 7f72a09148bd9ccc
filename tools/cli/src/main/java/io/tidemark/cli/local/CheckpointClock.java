package io.tidemark.cli.local;

import io.tidemark.common.runtime.JobActivity;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.time.Deadline;
import org.apache.flink.core.execution.CheckpointType;
import org.apache.flink.runtime.minicluster.MiniCluster;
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

    private final JobID job;
    private final long intervalMs;
    private final JobActivity activity;
    private final ScheduledExecutorService timer =
            Executors.newSingleThreadScheduledExecutor(
                    new ExecutorThreadFactory("tidemark-checkpoints"));
    private Deadline idleFrom = Deadline.fromNow(LINGER);

    /** Slows the graph's own checkpoints down. */
    private CheckpointClock(StreamGraph graph) {
        job = graph.getJobID();
        intervalMs = graph.getCheckpointConfig().getCheckpointInterval();
        activity = JobActivity.watch(job);
        graph.getCheckpointConfig().setCheckpointInterval(IDLE_INTERVAL.toMillis());
    }

    /** Empty for a job that must keep its own timer. Call it before the job is submitted. */
    static Optional<CheckpointClock> takeOver(StreamGraph graph, LocalScript script) {
        return script.mayIdle(graph) ? Optional.of(new CheckpointClock(graph)) : Optional.empty();
    }

    void start(MiniCluster cluster) {
        scheduleTick(cluster, intervalMs);
    }

    private void scheduleTick(MiniCluster cluster, long delayMs) {
        var unused = timer.schedule(() -> tick(cluster), delayMs, TimeUnit.MILLISECONDS);
    }

    private void tick(MiniCluster cluster) {
        if (activity.take()) {
            idleFrom = Deadline.fromNow(LINGER);
        }
        if (idleFrom.isOverdue()) {
            scheduleTick(cluster, intervalMs / 2);
            return;
        }
        Deadline next = Deadline.fromNow(Duration.ofMillis(intervalMs));
        // It fails while the job starts or restarts, and Flink itself reports any other cause.
        var unused =
                cluster.triggerCheckpoint(job, CheckpointType.CONFIGURED)
                        .whenCompleteAsync(
                                (id, failure) -> {
                                    idleFrom =
                                            failure == null ? idleFrom : Deadline.fromNow(LINGER);
                                    scheduleTick(cluster, next.timeLeft().toMillis());
                                },
                                timer);
    }

    @Override
    public void close() {
        timer.shutdownNow();
        activity.close();
    }
}
