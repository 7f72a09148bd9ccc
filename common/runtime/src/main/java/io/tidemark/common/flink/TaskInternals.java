package io.tidemark.common.flink;

import java.util.Arrays;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.runtime.execution.Environment;
import org.apache.flink.runtime.io.AvailabilityProvider;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.InternalTimerService;
import org.apache.flink.streaming.api.operators.InternalTimerServiceImpl;

/** What an operator needs of its task, and Flink's operator API does not offer. */
public final class TaskInternals {
    private TaskInternals() {}

    /** Whether an output of the operator's task has no free buffer. */
    public static boolean isBackPressured(AbstractStreamOperator<?> operator) {
        return !Arrays.stream(environmentOf(operator).getAllWriters())
                .allMatch(AvailabilityProvider::isAvailable);
    }

    /** The number of slots that share the heap of the operator's TaskManager. */
    public static int slots(AbstractStreamOperator<?> operator) {
        return environmentOf(operator)
                .getTaskManagerInfo()
                .getConfiguration()
                .get(TaskManagerOptions.NUM_TASK_SLOTS);
    }

    /** Fires the event-time timers of one service. Flink's API advances all services at once. */
    public static void advance(InternalTimerService<?> timers, long upToMs) throws Exception {
        ((InternalTimerServiceImpl<?, ?>) timers).advanceWatermark(upToMs);
    }

    private static Environment environmentOf(AbstractStreamOperator<?> operator) {
        return operator.getContainingTask().getEnvironment();
    }
}
