package io.tidemark.common.changelog.kafka.source;

import io.tidemark.common.change.Event;
import io.tidemark.common.change.EventSerializer;
import io.tidemark.common.changelog.kafka.ExactHeader;
import io.tidemark.common.changelog.kafka.admin.CommittedRecords;
import io.tidemark.common.changelog.kafka.admin.RemovedRecords;
import io.tidemark.common.changelog.kafka.admin.Topic;
import io.tidemark.common.changelog.kafka.admin.TopicFootprint;
import io.tidemark.common.changelog.kafka.internals.PartitionReader;
import io.tidemark.common.changelog.kafka.internals.ResumedBoundedEnumerator;
import io.tidemark.common.connector.ChangeSource;
import io.tidemark.common.connector.Endpoint;
import io.tidemark.common.connector.Footprint;
import io.tidemark.common.connector.ForwardingSource;
import io.tidemark.common.connector.MessageSource;
import io.tidemark.common.connector.ResettableSource;
import io.tidemark.common.connector.SourceLineage;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.format.message.MessageReader;
import io.tidemark.common.normalize.IndexReaders;
import io.tidemark.common.runtime.ResourceNames;
import io.tidemark.common.state.RepairRequest;
import io.tidemark.common.state.SourceLocation;
import java.io.IOException;
import java.io.Serializable;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.connector.kafka.source.KafkaSource;
import org.apache.flink.connector.kafka.source.KafkaSourceBuilder;
import org.apache.flink.connector.kafka.source.KafkaSourceOptions;
import org.apache.flink.connector.kafka.source.enumerator.KafkaSourceEnumState;
import org.apache.flink.connector.kafka.source.enumerator.initializer.OffsetsInitializer;
import org.apache.flink.connector.kafka.source.enumerator.subscriber.KafkaSubscriber;
import org.apache.flink.connector.kafka.source.reader.deserializer.KafkaRecordDeserializationSchema;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplit;
import org.apache.flink.core.io.SimpleVersionedSerialization;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.function.FunctionUtils;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClient;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.OffsetResetStrategy;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/**
 * Reads the committed messages of a topic from its start. It waits for a topic that is missing.
 *
 * @param encoded whether it gives the records unread, for a {@link MirrorTopicSource}
 */
public record TopicSource(
        Topic topic, MessageReader.Format format, boolean bounded, String jobName, boolean encoded)
        implements MessageSource, Serializable {
    public TopicSource(Topic topic, MessageReader.Format format, boolean bounded, String jobName) {
        this(topic, format, bounded, jobName, false);
    }

    @Override
    public Optional<Footprint> footprint() {
        return Optional.of(
                new TopicFootprint(topic, Endpoint.Access.READ, format.table().name(), group()));
    }

    @Override
    public DataStream<Event> read(
            StreamExecutionEnvironment environment, String uid, RepairRequest reread) {
        SingleOutputStreamOperator<Event> records =
                ChangeSource.add(source(), environment, uid, reread);
        DataStream<Event> ofThisTopic =
                new TopicGuardOperator(this, reread)
                        .chainedTo(
                                encoded ? records.setParallelism(1) : records,
                                uid + "/topic-id",
                                EventSerializer.TYPE);
        return new CompactionGuardOperator(this, reread)
                .chainedTo(ofThisTopic, uid + CompactionGuardOperator.UID, EventSerializer.TYPE);
    }

    @Override
    public DataStream<Event> sparingIndex(
            DataStream<Event> read, IndexReaders readers, boolean mayBeDormant, String uid) {
        return new ExactTopicOperator(
                        this, readers, mayBeDormant && !bounded && format.notation().isDefault())
                .chainedTo(read, uid + EXACT_UID, EventSerializer.TYPE);
    }

    /** What to tell the user when the topic has lost changes that this job has not read. */
    String remedy() {
        return "First have its writer send the whole table again, by --resnapshot on an ingest job or --rebuild on a stream. Then start this job with --resnapshot %s. If another tool writes it, start without the saved state, into new targets."
                .formatted(format.table().name());
    }

    /** The same, if it is this topic that no longer has the job's offsets. */
    String remedyForLostOffsets() {
        CommittedRecords records = new CommittedRecords(topic);
        return !records.hasItsStart() && records.holdsWholeTable(format.onlyTable())
                ? "It has been given the whole table since, so start this job with --resnapshot "
                        + format.table().name()
                        + "."
                : remedy();
    }

    @Override
    public boolean mustStartOver(SavedLists saved) {
        CommittedRecords records = new CommittedRecords(topic);
        Map<Integer, Long> starts = records.firstOffsets();
        boolean lostOffsets =
                saved.of(ChangeSource.UID, ChangeSource.SPLITS).stream()
                        .map(FunctionUtils.uncheckedFunction(this::splitOf))
                        .anyMatch(split -> liesBefore(split, starts));
        return (lostOffsets
                        || (!starts.isEmpty()
                                && (mayHaveLostDeletes(saved, starts.keySet())
                                        || isTooLateToSeed(saved))))
                && records.holdsWholeTable(format.onlyTable());
    }

    /** Whether a dormant index would wake at an old record, which may have displaced its seeds. */
    private boolean isTooLateToSeed(SavedLists saved) {
        Map<Integer, ExactPosition> read = ExactTopicOperator.readPastIndex(saved);
        CommittedRecords records = new CommittedRecords(topic);
        ExactHeader header = new ExactHeader(format.table());
        return !read.isEmpty()
                && topic.isCompacted()
                && read.entrySet().stream()
                        .anyMatch(
                                partition ->
                                        TopicSeeds.isNextOld(
                                                records,
                                                header,
                                                partition.getKey(),
                                                partition.getValue()));
    }

    @Override
    public boolean hasSparedIndex(SavedLists saved) {
        return !ExactTopicOperator.readPastIndex(saved).isEmpty();
    }

    private boolean mayHaveLostDeletes(SavedLists saved, Set<Integer> partitions) {
        ReadHorizon horizon =
                new ReadHorizon(
                        saved.of(CompactionGuardOperator.UID, ReadHorizon.FORMAT.name()).stream()
                                .map(ReadHorizon.FORMAT::reader)
                                .toList());
        return topic.compaction()
                .map(
                        compaction ->
                                horizon.overdue(partitions, compaction, System.currentTimeMillis()))
                .filter(
                        overdue ->
                                !overdue.isEmpty()
                                        && new RemovedRecords(topic).mayLieAfter(overdue))
                .isPresent();
    }

    private KafkaPartitionSplit splitOf(byte[] stored) throws IOException {
        return SimpleVersionedSerialization.readVersionAndDeSerialize(
                new ResettableSource<>(source(), RepairRequest.NONE).getSplitSerializer(), stored);
    }

    private boolean liesBefore(KafkaPartitionSplit split, Map<Integer, Long> starts) {
        long offset = split.getStartingOffset();
        return split.getTopic().equals(topic.name())
                && offset >= 0
                && offset < starts.getOrDefault(split.getPartition(), 0L);
    }

    private Source<Event, KafkaPartitionSplit, KafkaSourceEnumState> source() {
        KafkaSourceBuilder<Event> builder =
                KafkaSource.<Event>builder()
                        .setKafkaSubscriber(new AllPartitions(topic))
                        .setProperties(consumerProperties())
                        .setStartingOffsets(new StartAndNeverSkip())
                        .setDeserializer(deserializer());
        if (bounded) {
            builder.setBounded(OffsetsInitializer.latest());
        }
        return new WithSplits(builder.build(), this);
    }

    private KafkaRecordDeserializationSchema<Event> deserializer() {
        return encoded ? new MirrorTopicSource.Unread() : new MessageDeserializer(format);
    }

    private Properties consumerProperties() {
        String group = ResourceNames.of(jobName, format.table().name());
        Properties properties =
                topic.properties(
                        Map.of(
                                ConsumerConfig.GROUP_ID_CONFIG,
                                group,
                                ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG,
                                "false",
                                KafkaSourceOptions.CLIENT_ID_PREFIX.key(),
                                group,
                                KafkaSourceOptions.PARTITION_DISCOVERY_INTERVAL_MS.key(),
                                bounded ? "-1" : "2000"));
        String bytes = ByteArrayDeserializer.class.getName();
        properties.putAll(
                Map.of(
                        ConsumerConfig.KEY_DESERIALIZER_CLASS_CONFIG,
                        bytes,
                        ConsumerConfig.VALUE_DESERIALIZER_CLASS_CONFIG,
                        bytes,
                        ConsumerConfig.ISOLATION_LEVEL_CONFIG,
                        "read_committed",
                        ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG,
                        "false"));
        return properties;
    }

    @Override
    public Splits splits() {
        return Splits.PARTITIONS;
    }

    @Override
    public String location() {
        return SourceLocation.ofTopic(topic.name());
    }

    @Override
    public Optional<SourceLineage> lineage() {
        return Optional.of(new TopicLineage(topic, format.onlyTable(), format.table().keyNames()));
    }

    @Override
    public void preflight(Consumer<String> warnings) {
        if (topic.probe(this::checkAcls)) {
            return;
        }
        String missing = topic.declaredAt() + ": topic '" + topic.name() + "' does not exist";
        if (bounded) {
            throw new NonRecoverableException(
                    missing + ". Check its name, or first run the job that writes it.");
        }
        warnings.accept(missing + " yet. The job waits for it.");
    }

    /** Gives whether the topic exists. */
    private boolean checkAcls(Admin admin) {
        int partitions = topic.acls().checkReader(admin);
        if (!bounded) {
            topic.acls().checkGroup(admin, group());
        }
        return partitions > 0;
    }

    String group() {
        return consumerProperties().getProperty(ConsumerConfig.GROUP_ID_CONFIG);
    }

    private record AllPartitions(Topic topic) implements KafkaSubscriber {
        @Override
        public Set<TopicPartition> getSubscribedTopicPartitions(AdminClient admin) {
            return IntStream.range(0, topic.acls().checkReader(admin))
                    .mapToObj(partition -> new TopicPartition(topic.name(), partition))
                    .collect(Collectors.toSet());
        }
    }

    /** Starts at the earliest offset. Flink's "earliest" would also skip expired offsets later. */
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

    /** Flink's source, with a reader of ours. */
    private static final class WithSplits
            extends ForwardingSource<KafkaPartitionSplit, KafkaSourceEnumState> {
        private static final long serialVersionUID = 1L;

        private final KafkaSource<Event> kafka;
        private final TopicSource table;

        WithSplits(KafkaSource<Event> kafka, TopicSource table) {
            this.kafka = kafka;
            this.table = table;
        }

        @Override
        protected KafkaSource<Event> wrapped() {
            return kafka;
        }

        @Override
        public SplitEnumerator<KafkaPartitionSplit, KafkaSourceEnumState> restoreEnumerator(
                SplitEnumeratorContext<KafkaPartitionSplit> context, KafkaSourceEnumState state)
                throws Exception {
            return table.bounded() && state.initialDiscoveryFinished()
                    ? new ResumedBoundedEnumerator(table.consumerProperties(), context, state)
                    : super.restoreEnumerator(context, state);
        }

        @Override
        public SourceReader<Event, KafkaPartitionSplit> createReader(SourceReaderContext context) {
            Properties properties = table.consumerProperties();
            properties.setProperty(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "none");
            return new TopicReader(
                    PartitionReader.create(properties, table.deserializer(), context),
                    table,
                    context.metricGroup());
        }
    }
}
