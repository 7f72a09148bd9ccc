package io.tidemark.common.changelog.kafka.internals;

import io.tidemark.common.change.Event;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.configuration.ConfigurationUtils;
import org.apache.flink.connector.base.source.reader.synchronization.FutureCompletingBlockingQueue;
import org.apache.flink.connector.kafka.source.metrics.KafkaSourceReaderMetrics;
import org.apache.flink.connector.kafka.source.reader.KafkaPartitionSplitReader;
import org.apache.flink.connector.kafka.source.reader.KafkaRecordEmitter;
import org.apache.flink.connector.kafka.source.reader.KafkaSourceReader;
import org.apache.flink.connector.kafka.source.reader.deserializer.KafkaRecordDeserializationSchema;
import org.apache.flink.connector.kafka.source.reader.fetcher.KafkaSourceFetcherManager;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplit;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplitState;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Flink's Kafka reader, made to tell how far it has come in each partition. */
public final class PartitionReader extends KafkaSourceReader<Event> {
    private static final Logger LOG = LoggerFactory.getLogger(PartitionReader.class);

    private final Map<TopicPartition, KafkaPartitionSplitState> reading = new HashMap<>();
    private final Map<TopicPartition, KafkaPartitionSplit> finished = new HashMap<>();

    public static PartitionReader create(
            Properties properties,
            KafkaRecordDeserializationSchema<Event> messages,
            SourceReaderContext context) {
        return new PartitionReader(
                properties, messages, context, new KafkaSourceReaderMetrics(context.metricGroup()));
    }

    private PartitionReader(
            Properties properties,
            KafkaRecordDeserializationSchema<Event> messages,
            SourceReaderContext context,
            KafkaSourceReaderMetrics metrics) {
        // The connector asks for two queues, and uses neither.
        super(
                new FutureCompletingBlockingQueue<>(),
                new KafkaSourceFetcherManager(
                        new FutureCompletingBlockingQueue<>(),
                        () -> new Fetcher(properties, context, metrics),
                        splits -> {}),
                new KafkaRecordEmitter<>(messages),
                ConfigurationUtils.createConfiguration(properties),
                context,
                metrics);
    }

    /** For each unfinished partition, the offset after the last message that was passed on. */
    public Map<TopicPartition, Long> positions() {
        Map<TopicPartition, Long> positions = new HashMap<>();
        // Before its first message, a partition's offset is a negative code for "earliest".
        reading.forEach(
                (partition, state) ->
                        positions.put(partition, Math.max(0, state.getCurrentOffset())));
        return positions;
    }

    public Set<TopicPartition> finished() {
        return finished.keySet();
    }

    @Override
    protected KafkaPartitionSplitState initializedState(KafkaPartitionSplit split) {
        KafkaPartitionSplitState state = super.initializedState(split);
        reading.put(split.getTopicPartition(), state);
        return state;
    }

    @Override
    protected void onSplitFinished(Map<String, KafkaPartitionSplitState> splits) {
        super.onSplitFinished(splits);
        for (KafkaPartitionSplitState split : splits.values()) {
            TopicPartition partition = split.getTopicPartition();
            long end = split.getStoppingOffset().orElseThrow();
            reading.remove(partition);
            finished.put(partition, new KafkaPartitionSplit(partition, end, end));
        }
    }

    /** Finished partitions are stored too, since the watermark waits for every partition. */
    @Override
    public List<KafkaPartitionSplit> snapshotState(long checkpointId) {
        List<KafkaPartitionSplit> splits = new ArrayList<>(super.snapshotState(checkpointId));
        splits.addAll(finished.values());
        return splits;
    }

    /** A bounded partition may reach its end while a request to pause it is under way. */
    private static final class Fetcher extends KafkaPartitionSplitReader {
        Fetcher(
                Properties properties,
                SourceReaderContext context,
                KafkaSourceReaderMetrics metrics) {
            super(properties, context, metrics);
        }

        @Override
        public void pauseOrResumeSplits(
                Collection<KafkaPartitionSplit> pause, Collection<KafkaPartitionSplit> resume) {
            try {
                super.pauseOrResumeSplits(pause, resume);
            } catch (IllegalStateException noLongerAssigned) {
                LOG.debug("The partition has already been read to its end.", noLongerAssigned);
            }
        }
    }
}
