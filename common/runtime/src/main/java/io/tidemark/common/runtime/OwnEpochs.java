package io.tidemark.common.runtime;

import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.flink.api.common.functions.AggregateFunction;
import org.apache.flink.runtime.taskexecutor.GlobalAggregateManager;

/**
 * The epochs under which this job has taken over its sinks. They are kept in the JobManager, so
 * they outlast a task's restart, but not the job. A higher epoch in a sink then shows that the job
 * has a successor, which a restart must not fence off.
 */
public final class OwnEpochs {
    private static final long NONE = -1;

    private final GlobalAggregateManager jobManager;
    private final String scope;

    /** Sinks of the same name in different places need different scopes. */
    public OwnEpochs(GlobalAggregateManager jobManager, String scope) {
        this.scope = scope;
        this.jobManager = jobManager;
    }

    /**
     * Notes that the job is about to raise a sink's epoch, in case it fails before it learns the
     * result.
     *
     * @return false, with nothing noted, if another job has raised it since this one did
     */
    public boolean mayRaise(String sink, long current) {
        long own = exchange(sink, NONE);
        if (own != NONE && current > own) {
            return false;
        }
        note(sink, current + 1);
        return true;
    }

    public void note(String sink, long epoch) {
        var unused = exchange(sink, epoch);
    }

    private long exchange(String sink, long epoch) {
        try {
            return jobManager.updateGlobalAggregate(
                    "epoch/" + scope + "/" + sink, epoch, new Latest());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private record Latest() implements AggregateFunction<Long, Long, Long> {
        @Override
        public Long createAccumulator() {
            return NONE;
        }

        @Override
        public Long add(Long epoch, Long known) {
            return epoch == NONE ? known : epoch;
        }

        @Override
        public Long getResult(Long known) {
            return known;
        }

        @Override
        public Long merge(Long left, Long right) {
            return Math.max(left, right);
        }
    }
}
