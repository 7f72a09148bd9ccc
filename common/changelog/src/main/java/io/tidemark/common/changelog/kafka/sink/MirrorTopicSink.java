package io.tidemark.common.changelog.kafka.sink;

import io.tidemark.common.change.Event;
import io.tidemark.common.change.NetworkTypeInfo;
import io.tidemark.common.changelog.kafka.OutgoingRecord;
import io.tidemark.common.changelog.kafka.admin.Topic;
import io.tidemark.common.connector.Footprint;
import io.tidemark.common.connector.MirrorSink;
import io.tidemark.common.mirror.MirrorTable;
import io.tidemark.common.rejects.Rejects;
import io.tidemark.common.runtime.ResourceNames;
import io.tidemark.common.script.Token;
import io.tidemark.common.settings.Settings;
import java.util.List;
import java.util.function.Consumer;
import org.apache.flink.streaming.api.datastream.DataStream;

/** Writes a whole database to a topic, with the changes of its schema in order with its rows. */
public record MirrorTopicSink(Topic topic, Settings settings) implements MirrorSink {
    public MirrorTopicSink(Token name, Settings settings) {
        this(
                Topic.forRows(name.value(), settings.kafkaProperties(), name.position(), settings)
                        .withOnePartition(),
                settings);
    }

    @Override
    public Footprint footprint() {
        return writerSpec().footprint(topic.name());
    }

    @Override
    public void preflight(List<MirrorTable> tables, Consumer<String> warnings) {
        writerSpec().preflight();
    }

    @Override
    public void write(DataStream<Event> events, Rejects rejects, String uid) {
        writerSpec()
                .write(
                        rejects.of(
                                new MirrorEncodeOperator(topic, settings.name())
                                        .chainedTo(
                                                events,
                                                uid + "/mirror",
                                                new NetworkTypeInfo<>(
                                                        OutgoingRecord.class,
                                                        OutgoingRecord.SERIALIZER))),
                        uid)
                .setParallelism(1);
    }

    private TopicWriterSpec writerSpec() {
        return new TopicWriterSpec(
                topic,
                true,
                false,
                ResourceNames.of(settings.name(), topic.name(), topic.name()),
                settings.replaysIfBehind(),
                null);
    }
}
