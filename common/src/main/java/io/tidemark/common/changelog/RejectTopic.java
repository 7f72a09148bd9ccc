package io.tidemark.common.changelog;

import io.tidemark.common.change.Event;
import io.tidemark.common.change.Reject;
import io.tidemark.common.connector.Preflight;
import io.tidemark.common.error.Refusal;
import io.tidemark.common.rejects.RejectWriter;
import io.tidemark.common.runtime.Identity;
import io.tidemark.common.runtime.Step;
import io.tidemark.common.runtime.WireType;
import io.tidemark.common.settings.Settings;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.flink.streaming.api.datastream.DataStream;

/** The topic of {@code tidemark.rejects.topic}. Its first partition takes all rejects, in order. */
public final class RejectTopic implements Preflight {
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
    public void preflight(Consumer<String> warnings) {
        writing().preflight();
    }

    private TopicWriting writing() {
        return new TopicWriting(
                topic,
                false,
                Identity.of(settings.name(), topic.name()),
                settings.replaysIfBehind());
    }

    /** The rejects come from one subtask. */
    public void write(DataStream<Event> rejects) {
        new EncodeStep(topic, new RejectWriter(settings.name()))
                .chainedTo(rejects, "rejects/encode", new WireType<>(Message.class, Message.WIRE))
                .sinkTo(Producers.sink(writing()))
                .name("rejects/topic")
                .uid("rejects/topic")
                .setParallelism(1);
    }

    private static final class EncodeStep extends Step<Event, Message> {
        private static final long serialVersionUID = 1L;

        private final Topic topic;
        private final RejectWriter lines;
        private transient int maxBytes;

        EncodeStep(Topic topic, RejectWriter lines) {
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
                throw new Refusal(
                        topic.declaredAt()
                                + ": topic '"
                                + topic.name()
                                + "' is too small even for a reject without its record. Raise its"
                                + " max.message.bytes.");
            }
            emit(new Message(0, null, line, null, false));
        }
    }
}
