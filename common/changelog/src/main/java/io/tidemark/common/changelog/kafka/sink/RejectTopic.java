package io.tidemark.common.changelog.kafka.sink;

import io.tidemark.common.change.Event;
import io.tidemark.common.change.NetworkTypeInfo;
import io.tidemark.common.change.Reject;
import io.tidemark.common.changelog.kafka.OutgoingRecord;
import io.tidemark.common.changelog.kafka.admin.Topic;
import io.tidemark.common.connector.Footprint;
import io.tidemark.common.connector.PreflightCheck;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.rejects.RejectWriter;
import io.tidemark.common.runtime.BaseOperator;
import io.tidemark.common.runtime.ResourceNames;
import io.tidemark.common.settings.Settings;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.flink.streaming.api.datastream.DataStream;

/** The topic of {@code tidemark.rejects.topic}. Its first partition takes all rejects, in order. */
public final class RejectTopic implements PreflightCheck {
    private final Topic topic;
    private final Settings settings;

    private RejectTopic(Topic topic, Settings settings) {
        this.topic = topic;
        this.settings = settings;
    }

    public static Optional<RejectTopic> of(Settings settings) {
        return settings.find(Settings.REJECTS_TOPIC)
                .map(
                        name ->
                                Topic.checked(
                                        name,
                                        settings.kafkaProperties(),
                                        settings.placeOf(Settings.REJECTS_TOPIC.key()),
                                        settings))
                .map(topic -> new RejectTopic(topic, settings));
    }

    @Override
    public Optional<Footprint> footprint() {
        return Optional.of(
                new RejectTopicFootprint(writerSpec().footprint(topic.name()), settings.name()));
    }

    @Override
    public void preflight(Consumer<String> warnings) {
        writerSpec().preflight();
    }

    private TopicWriterSpec writerSpec() {
        return new TopicWriterSpec(
                topic,
                false,
                true,
                ResourceNames.of(settings.name(), topic.name()),
                settings.replaysIfBehind(),
                null);
    }

    /** The rejects come from one subtask. */
    public void write(DataStream<Event> rejects) {
        new EncodeOperator(topic, new RejectWriter(settings.name()))
                .chainedTo(
                        rejects,
                        "rejects/encode",
                        new NetworkTypeInfo<>(OutgoingRecord.class, OutgoingRecord.SERIALIZER))
                .sinkTo(Producers.sink(writerSpec()))
                .name("rejects/topic")
                .uid("rejects/topic")
                .setParallelism(1);
    }

    private static final class EncodeOperator extends BaseOperator<Event, OutgoingRecord> {
        private static final long serialVersionUID = 1L;

        private final Topic topic;
        private final RejectWriter lines;
        private transient int maxBytes;

        EncodeOperator(Topic topic, RejectWriter lines) {
            this.topic = topic;
            this.lines = lines;
        }

        @Override
        public void open() {
            topic.ensure(false);
            maxBytes = Producers.maxMessageBytes(topic);
        }

        @Override
        protected void process(Event event) {
            byte[] line = lines.toBytesWithin((Reject) event, maxBytes);
            if (line == null) {
                throw new NonRecoverableException(
                        "%s: topic '%s' is too small even for a reject without its record. Raise its max.message.bytes."
                                .formatted(topic.declaredAt(), topic.name()));
            }
            emit(new OutgoingRecord(0, null, line, null));
        }
    }
}
