package io.tidemark.common.changelog;

import io.tidemark.common.bytes.Bytes;
import io.tidemark.common.change.Change;
import io.tidemark.common.change.Clocks;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.LaneSignal;
import io.tidemark.common.change.Progress;
import io.tidemark.common.change.Reject;
import io.tidemark.common.change.RowCodec;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.error.Refusal;
import io.tidemark.common.index.KeyRouter;
import io.tidemark.common.json.MessageWriter;
import io.tidemark.common.json.RowWriter;
import io.tidemark.common.runtime.Initializer;
import io.tidemark.common.runtime.JobWarnings;
import io.tidemark.common.runtime.Routed;
import io.tidemark.common.runtime.Step;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/**
 * Encodes changes, and picks their partitions as Kafka's own producer would. A change that is too
 * large for the topic is rejected.
 */
final class MessageStep extends Step<Event, Routed<Message>> {
    private static final long serialVersionUID = 1L;

    private final TopicTable place;
    private final @Nullable Announcement announcement;
    private final Topic topic;
    private final TableShape table;
    private final boolean insertOnly;

    private transient List<Bytes> partitions;
    private transient MessageWriter values;
    private transient RowWriter keyWriter;
    private transient UnaryOperator<byte[]> kafkaKeys;
    private transient RowCodec keys;
    private transient int nextPartition;
    private transient int maxBytes;

    MessageStep(TopicTable place, boolean insertOnly, @Nullable Announcement announcement) {
        this.place = place;
        this.announcement = announcement;
        this.topic = place.topic();
        this.table = place.shape();
        this.insertOnly = insertOnly;
    }

    @Initializer
    @Override
    public void open() {
        partitions = IntStream.range(0, place.ensureTopic()).mapToObj(Message::routeTo).toList();
        if (!table.hasKey() && topic.isCompacted()) {
            throw new Refusal(
                    topic.declaredAt()
                            + ": topic '"
                            + topic.name()
                            + "' is compacted, so Kafka takes only messages with a key, and '"
                            + table.name()
                            + "' has none. Give it a key, or set the topic's cleanup.policy to"
                            + " delete.");
        }
        if (announcement != null && subtask() == 0) {
            announcement.publish(
                    warning ->
                            JobWarnings.raise(
                                    getRuntimeContext().getJobInfo().getJobId(), warning));
        }
        kafkaKeys = place.kafkaKeys();
        maxBytes = Producers.maxMessageBytes(topic);
        values = new MessageWriter(table);
        keyWriter = new RowWriter(table.rowType(), table.key());
        keys = RowCodec.ofKey(table);
    }

    @Override
    protected void process(Event event) {
        if (event instanceof Progress progress) {
            partitions.forEach(partition -> emit(Routed.progress(partition, progress)));
        } else if (event instanceof LaneSignal signal
                && signal.kind() == LaneSignal.Kind.WHOLE_TABLE) {
            Marker whole = new Marker(Marker.Type.WHOLE, table.name(), Clocks.UNSET);
            partitions.forEach(
                    route ->
                            emit(
                                    Routed.value(
                                            route,
                                            whole.toMessage(
                                                    Message.partitionOf(route), kafkaKeys))));
        } else if (event instanceof Change change && table.hasKey()) {
            KeyRouter.byKey(change, keys, (unused, part) -> sendKeyed(part));
        } else if (event instanceof Change change) {
            // With no key, only one partition keeps a row's removal behind its insert.
            nextPartition = insertOnly ? (nextPartition + 1) % partitions.size() : 0;
            sendUnkeyed(change);
        }
    }

    private void sendKeyed(Change change) {
        byte[] key = kafkaKeys.apply(keyWriter.toBytes(change.row()));
        int partition = Utils.toPositive(Utils.murmur2(key)) % partitions.size();
        byte[] value = values.toBytes(change);
        if (key.length + value.length > maxBytes && change.before() != null) {
            value = values.withoutOldImage(change);
        }
        if (key.length + value.length > maxBytes) {
            refuse(change, key.length + value.length);
            if (change.before() != null && change.after() != null) {
                // Or the topic would go on showing the row's old values.
                sendKeyed(change.withRows(change.before(), null));
            }
            return;
        }
        send(partition, key, value);
        if (change.after() == null) {
            send(partition, key, null);
        }
    }

    private void sendUnkeyed(Change change) {
        byte[] value = values.toBytes(change);
        if (value.length <= maxBytes) {
            send(nextPartition, null, value);
        } else if (change.before() != null && change.after() != null) {
            // Each half may fit, and a row that was sent must still be taken back.
            sendUnkeyed(change.withRows(change.before(), null));
            sendUnkeyed(change.withRows(null, change.after()));
        } else {
            refuse(change, value.length);
        }
    }

    private void refuse(Change change, int bytes) {
        reject(
                new Reject(
                        Reject.Reason.REFUSED,
                        table.name(),
                        null,
                        change.origin().position(),
                        "the message has "
                                + bytes
                                + " bytes, but topic '"
                                + topic.name()
                                + "' and its producer take "
                                + maxBytes
                                + ". Raise the topic's max.message.bytes, and restart the job",
                        values.toText(change)));
    }

    private void send(int partition, byte @Nullable [] key, byte @Nullable [] value) {
        emit(
                Routed.value(
                        partitions.get(partition),
                        new Message(partition, key, value, null, false)));
    }
}
