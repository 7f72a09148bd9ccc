package io.tidemark.common.changelog.kafka.sink;

import io.tidemark.common.changelog.kafka.admin.Topic;
import io.tidemark.common.changelog.kafka.admin.TopicLayout;
import io.tidemark.common.format.message.MessageReader;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.connector.kafka.lineage.DefaultKafkaDatasetFacet;
import org.apache.flink.connector.kafka.lineage.DefaultKafkaDatasetIdentifier;
import org.apache.flink.connector.kafka.lineage.KafkaDatasetFacet;
import org.apache.flink.connector.kafka.lineage.KafkaDatasetFacetProvider;
import org.apache.flink.connector.kafka.sink.KafkaRecordSerializationSchema;
import org.apache.flink.connector.kafka.sink.KafkaSink;
import org.apache.flink.connector.kafka.sink.TransactionNamingStrategy;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** How we write to a topic: in one transaction for each checkpoint. */
final class Producers {
    /** What a record takes beside its key and value: a batch's header, its own, and ours. */
    private static final int OVERHEAD_BYTES = 384;

    private static final int BROKERS_DEFAULT_BYTES = 1 << 20;

    private static final Map<String, String> DEFAULTS =
            Map.of(
                    // A broker's default maximum. It rejects Flink's default, an hour.
                    ProducerConfig.TRANSACTION_TIMEOUT_CONFIG,
                    String.valueOf(Duration.ofMinutes(15).toMillis()),
                    ProducerConfig.COMPRESSION_TYPE_CONFIG,
                    "lz4",
                    ProducerConfig.BATCH_SIZE_CONFIG,
                    "131072",
                    // Nobody sees a record before its checkpoint, which flushes.
                    ProducerConfig.LINGER_MS_CONFIG,
                    "100",
                    // So that the topic's limit is the only one to raise.
                    ProducerConfig.MAX_REQUEST_SIZE_CONFIG,
                    String.valueOf(TopicLayout.MAX_BATCH_BYTES),
                    ProducerConfig.BUFFER_MEMORY_CONFIG,
                    String.valueOf(2 * MessageReader.MAX_BYTES));

    private Producers() {}

    /** A transactional producer with the sink's own settings. */
    static KafkaProducer<byte[], byte[]> open(Topic topic, String transactionalId) {
        Properties properties = topic.properties(DEFAULTS);
        properties.setProperty(ProducerConfig.TRANSACTIONAL_ID_CONFIG, transactionalId);
        return new KafkaProducer<>(
                properties, new ByteArraySerializer(), new ByteArraySerializer());
    }

    static GuardedSink sink(TopicWriterSpec spec) {
        return new GuardedSink(
                KafkaSink.<ProducerRecord<byte[], byte[]>>builder()
                        .setKafkaProducerConfig(spec.topic().properties(DEFAULTS))
                        .setDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE)
                        .setTransactionalIdPrefix(spec.writer())
                        // Reuses a few ids. The default takes a new one at each checkpoint.
                        .setTransactionNamingStrategy(TransactionNamingStrategy.POOLING)
                        .setRecordSerializer(new Records(spec.topic()))
                        .build(),
                spec);
    }

    /**
     * The most bytes of key and value that the producer, the topic and our readers all take. A
     * record that Kafka refuses spoils its whole transaction, so this does not count on
     * compression, and allows for data that it makes longer.
     */
    static int maxMessageBytes(Topic topic) {
        Properties producer = topic.properties(DEFAULTS);
        long limit = topic.maxBatchBytes().orElse(BROKERS_DEFAULT_BYTES);
        for (String setting :
                List.of(
                        ProducerConfig.MAX_REQUEST_SIZE_CONFIG,
                        ProducerConfig.BUFFER_MEMORY_CONFIG)) {
            limit = Math.min(limit, Long.parseLong(producer.getProperty(setting).strip()));
        }
        return (int) Math.min(MessageReader.MAX_BYTES, limit - limit / 256 - OVERHEAD_BYTES);
    }

    /** Names the topic in which the writer looks for transactions to abort. */
    private record Records(Topic topic)
            implements KafkaRecordSerializationSchema<ProducerRecord<byte[], byte[]>>,
                    KafkaDatasetFacetProvider {
        @Override
        public ProducerRecord<byte[], byte[]> serialize(
                ProducerRecord<byte[], byte[]> record, KafkaSinkContext context, Long timestamp) {
            return record;
        }

        @Override
        public Optional<KafkaDatasetFacet> getKafkaDatasetFacet() {
            return Optional.of(
                    new DefaultKafkaDatasetFacet(
                            DefaultKafkaDatasetIdentifier.ofTopics(List.of(topic.name()))));
        }
    }
}
