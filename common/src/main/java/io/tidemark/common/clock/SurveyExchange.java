package io.tidemark.common.clock;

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
 * Swaps surveys between the subtasks that read a table, by way of the job manager.
 *
 * <p>An answer may be old, or even from before a restart. That can only delay a pause or move a
 * lane that has nothing unread, since the clock itself travels with the rows.
 */
final class SurveyExchange implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(SurveyExchange.class);

    private final GlobalAggregateManager jobManager;
    private final String name;
    private final Board board;
    private final ExecutorService caller =
            Executors.newSingleThreadExecutor(new ExecutorThreadFactory("tidemark-clock"));
    private CompletableFuture<Void> call = CompletableFuture.completedFuture(null);
    private volatile Survey others = Survey.EMPTY;
    private volatile int endedReaders;
    private boolean failing;

    SurveyExchange(GlobalAggregateManager jobManager, String name, int subtask, int subtasks) {
        this.jobManager = jobManager;
        this.name = name + "/" + subtasks;
        this.board = new Board(subtask);
    }

    /** What the other subtasks last said. */
    Survey others() {
        return others;
    }

    /** How many readers have told the job manager that their input has ended, this one included. */
    int endedReaders() {
        return endedReaders;
    }

    /** Never blocks. It is skipped while the call before it is still under way. */
    void publish(Survey own) {
        if (call.isDone()) {
            call = CompletableFuture.runAsync(() -> swap(own), caller);
        }
    }

    private void swap(Survey own) {
        try {
            others = Survey.fromBytes(jobManager.updateGlobalAggregate(name, own.toBytes(), board));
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

    /** Runs in the job manager. Surveys cross as bytes, since its RPC does not know our classes. */
    private record Board(int caller)
            implements AggregateFunction<byte[], Map<Integer, Survey>, byte[]> {
        @Override
        public Map<Integer, Survey> createAccumulator() {
            return new HashMap<>();
        }

        @Override
        public Map<Integer, Survey> add(byte[] survey, Map<Integer, Survey> bySubtask) {
            bySubtask.put(caller, Survey.fromBytes(survey));
            return bySubtask;
        }

        @Override
        public byte[] getResult(Map<Integer, Survey> bySubtask) {
            return bySubtask.entrySet().stream()
                    .filter(entry -> entry.getKey() != caller)
                    .map(Map.Entry::getValue)
                    .reduce(Survey.EMPTY, Survey::and)
                    .toBytes();
        }

        @Override
        public Map<Integer, Survey> merge(Map<Integer, Survey> left, Map<Integer, Survey> right) {
            left.putAll(right);
            return left;
        }
    }
}
