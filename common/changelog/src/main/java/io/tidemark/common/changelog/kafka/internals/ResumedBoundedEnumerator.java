package io.tidemark.common.changelog.kafka.internals;

import static java.util.stream.Collectors.toSet;

import java.util.Properties;
import java.util.stream.Stream;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.connector.kafka.source.enumerator.KafkaSourceEnumState;
import org.apache.flink.connector.kafka.source.enumerator.KafkaSourceEnumerator;
import org.apache.flink.connector.kafka.source.enumerator.initializer.OffsetsInitializer;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplit;

/**
 * Lets a restored bounded read end. Flink's enumerator says "no more splits" only when it discovers
 * a partition, which after a restore it never does. This one keeps to the partitions that it had.
 */
public final class ResumedBoundedEnumerator extends KafkaSourceEnumerator {
    private final SplitEnumeratorContext<KafkaPartitionSplit> context;

    public ResumedBoundedEnumerator(
            Properties properties,
            SplitEnumeratorContext<KafkaPartitionSplit> context,
            KafkaSourceEnumState state) {
        super(
                admin ->
                        Stream.concat(
                                        state.assignedSplits().stream(),
                                        state.unassignedSplits().stream())
                                .map(KafkaPartitionSplit::getTopicPartition)
                                .collect(toSet()),
                OffsetsInitializer.earliest(),
                OffsetsInitializer.latest(),
                properties,
                context,
                Boundedness.BOUNDED,
                state);
        this.context = context;
    }

    @Override
    public void addReader(int subtask) {
        super.addReader(subtask);
        context.signalNoMoreSplits(subtask);
    }
}
