package io.tidemark.common.flink;

import java.util.Arrays;
import java.util.function.BooleanSupplier;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.runtime.execution.Environment;
import org.apache.flink.runtime.io.AvailabilityProvider;
import org.apache.flink.runtime.taskexecutor.GlobalAggregateManager;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.InternalTimerService;
import org.apache.flink.streaming.api.operators.InternalTimerServiceImpl;
import org.apache.flink.streaming.api.operators.StreamingRuntimeContext;
import org.apache.flink.streaming.runtime.operators.sink.InitContextBase;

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

    /**
     * Fires the event-time timers of one service. Flink's API advances all services at once. It
     * asks after each timer whether to stop.
     */
    public static void advance(InternalTimerService<?> timers, long upToMs, BooleanSupplier stop)
            throws Exception {
        ((InternalTimerServiceImpl<?, ?>) timers).tryAdvanceWatermark(upToMs, stop::getAsBoolean);
    }

    /** An operator's runtime context has this, but a sink writer's context hides it. */
    public static GlobalAggregateManager globalAggregates(WriterInitContext context) {
        return ((StreamingRuntimeContext) ((InitContextBase) context).getRuntimeContext())
                .getGlobalAggregateManager();
    }

    private static Environment environmentOf(AbstractStreamOperator<?> operator) {
        return operator.getContainingTask().getEnvironment();
    }
}
