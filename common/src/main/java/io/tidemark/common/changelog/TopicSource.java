package io.tidemark.common.changelog;

import io.tidemark.common.change.Event;
import io.tidemark.common.change.LaneSignal;
import io.tidemark.common.error.Causes;
import io.tidemark.common.error.Refusal;
import io.tidemark.common.json.MessageReader;
import io.tidemark.common.runtime.Identity;
import io.tidemark.common.runtime.SignallingReader;
import io.tidemark.common.runtime.WrappedSource;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.connector.kafka.source.KafkaSource;
import org.apache.flink.connector.kafka.source.KafkaSourceBuilder;
import org.apache.flink.connector.kafka.source.KafkaSourceOptions;
import org.apache.flink.connector.kafka.source.enumerator.KafkaSourceEnumState;
import org.apache.flink.connector.kafka.source.enumerator.initializer.OffsetsInitializer;
import org.apache.flink.connector.kafka.source.enumerator.subscriber.KafkaSubscriber;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplit;
import org.apache.flink.core.io.InputStatus;
import org.apache.kafka.clients.admin.AdminClient;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.clients.consumer.OffsetResetStrategy;
import org.apache.kafka.common.TopicPartition;

/** Reads the committed messages of a topic from its start. It waits for a topic that is missing. */
record TopicSource(Topic topic, MessageReader.Format format, boolean bounded, String jobName)
        implements MessageSource {
    @Override
    public Source<Event, ?, ?> source() {
        Properties properties =
                topic.properties(
                        Map.of(
                                ConsumerConfig.GROUP_ID_CONFIG,
                                Identity.of(jobName, format.table().name()),
                                KafkaSourceOptions.PARTITION_DISCOVERY_INTERVAL_MS.key(),
                                "2000"));
        properties.setProperty(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed");
        properties.setProperty(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, "false");
        KafkaSourceBuilder<Event> builder =
                KafkaSource.<Event>builder()
                        .setKafkaSubscriber(new AllPartitions(topic))
                        .setProperties(properties)
                        .setStartingOffsets(new StartAndNeverSkip())
                        .setDeserializer(new MessageDeserializer(format));
        if (bounded) {
            builder.setBounded(OffsetsInitializer.latest());
        }
        return new WithLanes(builder.build(), topic);
    }

    @Override
    public Lanes lanes() {
        return Lanes.PARTITIONS;
    }

    @Override
    public String location() {
        return "topic " + topic.name();
    }

    @Override
    public void preflight(Consumer<String> warnings) {
        if (topic.probe()) {
            return;
        }
        String missing = topic.declaredAt() + ": topic '" + topic.name() + "' does not exist";
        if (bounded) {
            throw new Refusal(missing + ". Check its name, or first run the job that writes it.");
        }
        warnings.accept(missing + " yet. The job waits for it.");
    }

    private record AllPartitions(Topic topic) implements KafkaSubscriber {
        @Override
        public Set<TopicPartition> getSubscribedTopicPartitions(AdminClient admin) {
            return IntStream.range(0, topic.partitionCount(admin))
                    .mapToObj(partition -> new TopicPartition(topic.name(), partition))
                    .collect(Collectors.toSet());
        }
    }

    /**
     * Flink's own "earliest" also jumps over offsets that retention removed before we read them.
     */
    private record StartAndNeverSkip() implements OffsetsInitializer {
        @Override
        public Map<TopicPartition, Long> getPartitionOffsets(
                Collection<TopicPartition> partitions, PartitionOffsetsRetriever offsets) {
            return OffsetsInitializer.earliest().getPartitionOffsets(partitions, offsets);
        }

        @Override
        @SuppressWarnings("deprecation") // Flink's interface returns Kafka's old enum.
        public OffsetResetStrategy getAutoOffsetResetStrategy() {
            return OffsetResetStrategy.NONE;
        }
    }

    /** Tells the clock which partitions a subtask reads, and how many there are in all. */
    private static final class WithLanes
            extends WrappedSource<KafkaPartitionSplit, KafkaSourceEnumState> {
        private static final long serialVersionUID = 1L;

        private final KafkaSource<Event> kafka;
        private final Topic topic;

        WithLanes(KafkaSource<Event> kafka, Topic topic) {
            this.kafka = kafka;
            this.topic = topic;
        }

        @Override
        protected KafkaSource<Event> wrapped() {
            return kafka;
        }

        @Override
        public SourceReader<Event, KafkaPartitionSplit> createReader(SourceReaderContext context)
                throws Exception {
            return new SignallingReader<>(kafka.createReader(context)) {
                @Override
                public void addSplits(List<KafkaPartitionSplit> splits) {
                    int partitions = topic.partitionCount();
                    splits.forEach(
                            split ->
                                    signal(
                                            LaneSignal.opened(
                                                    split.getPartition(),
                                                    Math.max(
                                                            partitions,
                                                            split.getPartition() + 1))));
                    super.addSplits(splits);
                }

                @Override
                public InputStatus pollNext(ReaderOutput<Event> output) throws Exception {
                    try {
                        return super.pollNext(output);
                    } catch (RuntimeException e) {
                        if (Causes.find(e, OffsetOutOfRangeException.class).isPresent()) {
                            throw new Refusal(
                                    topic.declaredAt()
                                            + ": topic '"
                                            + topic.name()
                                            + "' no longer holds the offsets at which this job"
                                            + " stopped, so changes would be missed. Start without"
                                            + " the saved state, to read what it holds now.");
                        }
                        throw e;
                    }
                }
            };
        }
    }
}
