package io.tidemark.common.eventtime;

import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.flink.api.common.functions.AggregateFunction;
import org.apache.flink.runtime.taskexecutor.GlobalAggregateManager;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Exchanges {@link SplitProgress} between the subtasks that read a table, through the job manager.
 *
 * <p>An answer may be stale, or from before a restart. That can only delay a pause, or advance a
 * split that has nothing unread, since watermarks themselves travel with the rows.
 */
final class SplitProgressExchange implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(SplitProgressExchange.class);

    private final GlobalAggregateManager jobManager;
    private final String name;
    private final LatestBySubtask board;
    private final ExecutorService caller =
            Executors.newSingleThreadExecutor(new ExecutorThreadFactory("tidemark-clock"));
    private CompletableFuture<Void> call = CompletableFuture.completedFuture(null);
    private volatile SplitProgress others = SplitProgress.EMPTY;
    private volatile int endedReaders;
    private boolean failing;

    SplitProgressExchange(
            GlobalAggregateManager jobManager, String name, int subtask, int subtasks) {
        this.jobManager = jobManager;
        this.name = name + "/" + subtasks;
        this.board = new LatestBySubtask(subtask);
    }

    /** What the other subtasks last said. */
    SplitProgress others() {
        return others;
    }

    /** How many readers have told the job manager that their input has ended, this one included. */
    int endedReaders() {
        return endedReaders;
    }

    /** Never blocks. It is skipped while the call before it is still under way. */
    void publish(SplitProgress own) {
        if (call.isDone()) {
            call = CompletableFuture.runAsync(() -> swap(own), caller);
        }
    }

    private void swap(SplitProgress own) {
        try {
            others =
                    SplitProgress.fromBytes(
                            jobManager.updateGlobalAggregate(name, own.toBytes(), board));
            endedReaders = own.endedReaders() + others.endedReaders();
            failing = false;
        } catch (IOException | RuntimeException e) {
            if (!failing && !caller.isShutdown()) {
                LOG.warn("Cannot hear of the other subtasks' partitions. Still trying.", e);
            }
            failing = true;
        }
    }

    @Override
    public void close() {
        caller.shutdownNow();
    }

    /** Runs in the job manager, on bytes, since its RPC cannot load our classes. */
    private record LatestBySubtask(int caller)
            implements AggregateFunction<byte[], Map<Integer, SplitProgress>, byte[]> {
        @Override
        public Map<Integer, SplitProgress> createAccumulator() {
            return new HashMap<>();
        }

        @Override
        public Map<Integer, SplitProgress> add(
                byte[] splitProgress, Map<Integer, SplitProgress> bySubtask) {
            bySubtask.put(caller, SplitProgress.fromBytes(splitProgress));
            return bySubtask;
        }

        @Override
        public byte[] getResult(Map<Integer, SplitProgress> bySubtask) {
            return bySubtask.entrySet().stream()
                    .filter(entry -> entry.getKey() != caller)
                    .map(Map.Entry::getValue)
                    .reduce(SplitProgress.EMPTY, SplitProgress::and)
                    .toBytes();
        }

        @Override
        public Map<Integer, SplitProgress> merge(
                Map<Integer, SplitProgress> left, Map<Integer, SplitProgress> right) {
            left.putAll(right);
            return left;
        }
    }
}
