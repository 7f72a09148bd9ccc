package io.tidemark.common.runtime;

import io.tidemark.common.flink.TaskInternals;
import io.tidemark.common.metrics.ProgressMetrics;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;

/**
 * Runs long work in an operator's own thread, a slice at a time, so that changes and checkpoints
 * pass in between. It pauses under back pressure.
 */
public final class Pacer {
    /** Work that may be stored in a checkpoint between any two steps. */
    public interface Work {
        /** Does a step, such as one row. False if there is nothing to do now. */
        boolean step() throws Exception;
    }

    private static final int STEPS_PER_SLICE = 4_096;
    private static final Duration LONGEST_SLICE = Duration.ofMillis(500);
    private static final int STEPS_PER_CHECK = 8;

    private final AbstractStreamOperator<?> host;
    private final Work work;
    private volatile boolean scheduled;

    public Pacer(AbstractStreamOperator<?> host, Work work) {
        this(host, work, () -> false);
    }

    /** {@code awaited} says whether work is to come although there is no step to do yet. */
    public Pacer(AbstractStreamOperator<?> host, Work work, BooleanSupplier awaited) {
        this.host = host;
        this.work = work;
        ProgressMetrics.reportCatchingUp(
                host.getMetricGroup(), () -> scheduled || awaited.getAsBoolean());
    }

    /** Runs a slice now, and more by timer until there is nothing to do. */
    public void resume() throws Exception {
        if (scheduled) {
            return;
        }
        long startNanos = System.nanoTime();
        for (int steps = 1; work.step(); steps++) {
            if (steps % STEPS_PER_CHECK == 0) {
                Duration spent = Duration.ofNanos(System.nanoTime() - startNanos);
                if (steps >= STEPS_PER_SLICE
                        || spent.compareTo(LONGEST_SLICE) > 0
                        || TaskInternals.isBackPressured(host)) {
                    // Timers go before input, so only a pause lets a barrier come through.
                    resumeAfter(1 + spent.toMillis() / 4);
                    return;
                }
            }
        }
    }

    private void resumeAfter(long pauseMs) {
        scheduled = true;
        var time = host.getProcessingTimeService();
        var unused =
                time.registerTimer(
                        time.getCurrentProcessingTime() + pauseMs,
                        firedMs -> {
                            if (TaskInternals.isBackPressured(host)) {
                                resumeAfter(1);
                            } else {
                                scheduled = false;
                                resume();
                            }
                        });
    }

    /** For the end of bounded input, after which no timer fires. */
    public void runToEnd() throws Exception {
        while (work.step()) {
            if (Thread.interrupted()) {
                throw new InterruptedException();
            }
        }
    }
}
