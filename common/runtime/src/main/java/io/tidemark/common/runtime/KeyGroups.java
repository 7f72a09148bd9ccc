package io.tidemark.common.runtime;

import io.tidemark.common.codec.Bytes;
import java.util.stream.IntStream;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.runtime.state.KeyGroupRange;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;

/**
 * The key groups of one subtask. Work that spans checkpoints notes its progress for each, since a
 * rescale deals them anew.
 *
 * @param count the number of groups of all subtasks
 */
public record KeyGroups(int first, int last, int count) {
    public static KeyGroups of(AbstractStreamOperator<?> operator) {
        TaskInfo task = operator.getRuntimeContext().getTaskInfo();
        KeyGroupRange own =
                KeyGroupRangeAssignment.computeKeyGroupRangeForOperatorIndex(
                        task.getMaxNumberOfParallelSubtasks(),
                        task.getNumberOfParallelSubtasks(),
                        task.getIndexOfThisSubtask());
        return new KeyGroups(
                own.getStartKeyGroup(),
                own.getEndKeyGroup(),
                task.getMaxNumberOfParallelSubtasks());
    }

    public IntStream own() {
        return IntStream.rangeClosed(first, last);
    }

    public int groupOf(Bytes key) {
        return KeyGroupRangeAssignment.assignToKeyGroup(key, count);
    }
}
