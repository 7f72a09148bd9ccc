package io.tidemark.common.changelog;

import io.tidemark.common.change.Event;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.connector.ChangeSink;
import io.tidemark.common.rejects.Rejects;
import io.tidemark.common.runtime.Definition;
import io.tidemark.common.runtime.Identity;
import io.tidemark.common.runtime.Routed;
import io.tidemark.common.runtime.WireType;
import io.tidemark.common.settings.Settings;
import java.util.function.Consumer;
import org.apache.flink.api.common.functions.Partitioner;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.datastream.DataStream;

/**
 * Writes changes to a topic, in one Kafka transaction for each checkpoint. One subtask writes each
 * partition, so that a marker follows all the rows that it speaks of.
 */
record TopicSink(Topic topic, TableShape table, Settings settings) implements ChangeSink {
    @Override
    public boolean needsBeforeImages() {
        return true;
    }

    @Override
    public void preflight(Consumer<String> warnings) {
        topic.probe();
    }

    @Override
    public void write(DataStream<Event> changes, boolean insertOnly, Rejects rejects, String uid) {
        DataStream<Routed<Message>> byPartition =
                rejects.of(
                                new MessageStep(topic, table, insertOnly)
                                        .chainedTo(
                                                changes,
                                                uid + "/encode",
                                                Routed.type(Message.WIRE)))
                        .partitionCustom(
                                (Partitioner<Integer>)
                                        (partition, subtasks) -> partition % subtasks,
                                new PartitionOf());
        Definition definition =
                new Definition("the writer of '" + table.name() + "'", settings.name())
                        .with("the topic", topic.name());
        new MarkerStep(definition, table.name())
                .after(byPartition, uid + "/markers", new WireType<>(Message.class, Message.WIRE))
                .sinkTo(
                        Producers.sink(
                                new TopicWriting(
                                        topic,
                                        table.hasKey(),
                                        Identity.of(settings.name(), topic.name(), table.name()),
                                        settings.replaysIfBehind())))
                .name(uid + "/write")
                .uid(uid + "/write");
    }

    private record PartitionOf() implements KeySelector<Routed<Message>, Integer> {
        @Override
        public Integer getKey(Routed<Message> routed) {
            return Message.partitionOf(routed.key());
        }
    }
}
