package io.tidemark.common.changelog;

import io.tidemark.common.change.Event;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.connector.ChangeSink;
import io.tidemark.common.runtime.Definition;
import io.tidemark.common.runtime.Identity;
import io.tidemark.common.runtime.Routed;
import io.tidemark.common.runtime.WireType;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.flink.api.common.functions.Partitioner;
import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.connector.kafka.lineage.DefaultKafkaDatasetFacet;
import org.apache.flink.connector.kafka.lineage.DefaultKafkaDatasetIdentifier;
import org.apache.flink.connector.kafka.lineage.KafkaDatasetFacet;
import org.apache.flink.connector.kafka.lineage.KafkaDatasetFacetProvider;
import org.apache.flink.connector.kafka.sink.KafkaRecordSerializationSchema;
import org.apache.flink.connector.kafka.sink.KafkaSink;
import org.apache.flink.connector.kafka.sink.TransactionNamingStrategy;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * Writes changes to a topic, in one Kafka transaction for each checkpoint. One subtask writes each
 * partition, so that a marker follows all the rows that it speaks of.
 */
record TopicSink(Topic topic, TableShape table, String jobName) implements ChangeSink {
    private static final Map<String, String> DEFAULTS =
            Map.of(
                    // The most that a broker allows by default. Flink's own default, an hour, is
                    // refused.
                    ProducerConfig.TRANSACTION_TIMEOUT_CONFIG,
                            String.valueOf(Duration.ofMinutes(15).toMillis()),
                    ProducerConfig.COMPRESSION_TYPE_CONFIG, "lz4",
                    ProducerConfig.BATCH_SIZE_CONFIG, "131072");

    @Override
    public boolean needsBeforeImages() {
        return true;
    }

    @Override
    public void preflight(Consumer<String> warnings) {
        topic.probe();
    }

    @Override
    public void write(DataStream<Event> changes, boolean insertOnly, String uid) {
        DataStream<Routed<Message>> byPartition =
                new MessageStep(topic, table, insertOnly)
                        .chainedTo(changes, uid + "/encode", Routed.type(Message.WIRE))
                        .partitionCustom(
                                (Partitioner<Integer>)
                                        (partition, subtasks) -> partition % subtasks,
                                new PartitionOf());
        KafkaSink<Message> sink =
                KafkaSink.<Message>builder()
                        .setKafkaProducerConfig(topic.properties(DEFAULTS))
                        .setDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE)
                        .setTransactionalIdPrefix(Identity.of(jobName, topic.name(), table.name()))
                        // Reuses a few ids. The default leaves one in the brokers for every
                        // checkpoint.
                        .setTransactionNamingStrategy(TransactionNamingStrategy.POOLING)
                        .setRecordSerializer(new Records(topic, table.hasKey()))
                        .build();
        Definition definition =
                new Definition("the writer of '" + table.name() + "'", jobName)
                        .with("the topic", topic.name());
        new MarkerStep(definition, table.name())
                .after(byPartition, uid + "/markers", new WireType<>(Message.class, Message.WIRE))
                .sinkTo(sink)
                .name(uid + "/write")
                .uid(uid + "/write");
    }

    private record PartitionOf() implements KeySelector<Routed<Message>, Integer> {
        @Override
        public Integer getKey(Routed<Message> routed) {
            return Message.partitionOf(routed.key());
        }
    }

    private record Records(Topic topic, boolean keyed)
            implements KafkaRecordSerializationSchema<Message>, KafkaDatasetFacetProvider {
        @Override
        public void open(SerializationSchema.InitializationContext context, KafkaSinkContext sink) {
            // The writer opens first, and looks in the topic for transactions to abort.
            topic.ensure(keyed);
        }

        @Override
        public ProducerRecord<byte[], byte[]> serialize(
                Message message, KafkaSinkContext context, Long timestamp) {
            ProducerRecord<byte[], byte[]> record =
                    new ProducerRecord<>(
                            topic.name(), message.partition(), message.key(), message.value());
            if (message.markerHeader() != null) {
                record.headers().add(Marker.HEADER, message.markerHeader());
            } else if (message.marked()) {
                record.headers().add(Marker.MARKED_HEADER, new byte[0]);
            }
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
