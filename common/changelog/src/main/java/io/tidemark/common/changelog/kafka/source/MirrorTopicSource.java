package io.tidemark.common.changelog.kafka.source;

import io.tidemark.common.change.Event;
import io.tidemark.common.change.EventSerializer;
import io.tidemark.common.change.MirrorEvent;
import io.tidemark.common.changelog.kafka.Marker;
import io.tidemark.common.connector.Footprint;
import io.tidemark.common.connector.MirrorSource;
import io.tidemark.common.rejects.Rejects;
import io.tidemark.common.state.RepairRequest;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.connector.kafka.source.reader.deserializer.KafkaRecordDeserializationSchema;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.Collector;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;

/** Reads a whole database from the topic that {@code WITH META AS DATABASE} has written. */
public record MirrorTopicSource(TopicSource records, RepairRequest reread) implements MirrorSource {
    @Override
    public DataStream<Event> read(
            StreamExecutionEnvironment environment, Rejects rejects, String uid) {
        return rejects.of(
                new MirrorDecodeOperator(records, reread)
                        .chainedTo(
                                records.read(environment, uid, reread),
                                uid + "/mirror",
                                EventSerializer.TYPE));
    }

    @Override
    public Optional<String> topicName() {
        return Optional.of(records.topic().name());
    }

    @Override
    public Optional<Footprint> footprint() {
        return records.footprint();
    }

    @Override
    public void preflight(Consumer<String> warnings) {
        records.preflight(warnings);
    }

    /** Only an operator can store the definitions by which the rows are read. */
    record Unread() implements KafkaRecordDeserializationSchema<Event> {
        @Override
        public void deserialize(ConsumerRecord<byte[], byte[]> record, Collector<Event> out) {
            Header marker = record.headers().lastHeader(Marker.HEADER);
            out.collect(
                    new MirrorEvent.Encoded(
                            record.key(),
                            record.value(),
                            marker == null ? null : marker.value(),
                            record.topic() + "-" + record.partition() + ":" + record.offset()));
        }

        @Override
        public TypeInformation<Event> getProducedType() {
            return EventSerializer.TYPE;
        }
    }
}
