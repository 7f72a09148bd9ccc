package io.tidemark.common.changelog.kafka.sink;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidemark.common.change.Event;
import io.tidemark.common.change.NetworkTypeInfo;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.changelog.kafka.OutgoingRecord;
import io.tidemark.common.changelog.kafka.admin.Topic;
import io.tidemark.common.changelog.kafka.admin.TopicRegistration;
import io.tidemark.common.connector.Provenance;
import io.tidemark.common.format.Json;
import io.tidemark.common.format.message.MessageReader;
import io.tidemark.common.rejects.Rejects;
import io.tidemark.common.runtime.KeyedRecord;
import io.tidemark.common.settings.Settings;
import java.io.Serializable;
import java.util.Arrays;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.apache.flink.api.common.functions.Partitioner;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;

/**
 * One table of a topic that is written. One subtask writes each partition, so that a marker comes
 * after all the rows that it covers.
 *
 * @param allKeyed whether every table of the topic has a key, so that it can be compacted
 * @param shared whether the topic may hold other tables. Kafka keys then name the table, or
 *     compaction would take two tables' rows for one
 * @param exactFrom what gives its changes, if they are exact
 */
record TopicTable(
        Topic topic,
        boolean allKeyed,
        TableShape shape,
        boolean shared,
        boolean withMeta,
        @Nullable String exactFrom)
        implements Serializable {
    /** Gives the table's messages and markers, in the subtasks that write their partitions. */
    DataStream<OutgoingRecord> encode(
            DataStream<Event> changes,
            boolean insertOnly,
            @Nullable TopicRegistration registration,
            @Nullable Provenance provenance,
            Settings settings,
            Rejects rejects,
            String uid) {
        DataStream<KeyedRecord<OutgoingRecord>> byPartition =
                rejects.of(
                                new MessageEncodeOperator(this, insertOnly, registration)
                                        .chainedTo(
                                                changes,
                                                uid + "/encode",
                                                KeyedRecord.type(OutgoingRecord.SERIALIZER)))
                        .partitionCustom(
                                (Partitioner<Integer>)
                                        (partition, subtasks) -> partition % subtasks,
                                new PartitionOf());
        return new MarkerOperator(this, settings.name(), provenance)
                .after(
                        byPartition,
                        uid + "/markers",
                        new NetworkTypeInfo<>(OutgoingRecord.class, OutgoingRecord.SERIALIZER));
    }

    /** Creates the topic if it is missing, and gives its number of partitions. */
    int ensureTopic() {
        return topic.ensure(allKeyed);
    }

    /** Whether a message is of this table, as far as its Kafka key tells. */
    Predicate<byte @Nullable []> ownKeys() {
        if (!shared) {
            return key -> true;
        }
        byte[] empty = kafkaKeys().apply("{}".getBytes(UTF_8));
        int prefix = empty.length - 1;
        return key ->
                key == null
                        || Arrays.equals(key, 0, Math.min(prefix, key.length), empty, 0, prefix);
    }

    /** Turns a row's key, a non-empty JSON object, into its Kafka key. */
    UnaryOperator<byte[]> kafkaKeys() {
        if (!shared) {
            return UnaryOperator.identity();
        }
        byte[] own =
                Json.toBytes(
                        json -> {
                            json.writeStartObject();
                            json.writeStringField(MessageReader.TABLE_IN_KEY, shape.name());
                            json.writeEndObject();
                        });
        return fields -> {
            byte[] key = Arrays.copyOf(own, own.length + fields.length - 1);
            System.arraycopy(fields, 0, key, own.length - 1, fields.length);
            key[own.length - 1] = ',';
            return key;
        };
    }

    private record PartitionOf() implements KeySelector<KeyedRecord<OutgoingRecord>, Integer> {
        @Override
        public Integer getKey(KeyedRecord<OutgoingRecord> keyed) {
            return OutgoingRecord.partitionOf(keyed.key());
        }
    }
}
