package io.tidemark.common.changelog.kafka.sink;

import io.tidemark.common.change.Change;
import io.tidemark.common.change.Clocks;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.Reject;
import io.tidemark.common.change.RowCodec;
import io.tidemark.common.change.SplitEvent;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.change.WatermarkEvent;
import io.tidemark.common.changelog.kafka.Marker;
import io.tidemark.common.changelog.kafka.OutgoingRecord;
import io.tidemark.common.changelog.kafka.admin.Topic;
import io.tidemark.common.changelog.kafka.admin.TopicRegistration;
import io.tidemark.common.codec.Bytes;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.format.ReusedJsonGenerator;
import io.tidemark.common.format.RowWriter;
import io.tidemark.common.format.message.MessageWriter;
import io.tidemark.common.normalize.KeyRouter;
import io.tidemark.common.runtime.BaseOperator;
import io.tidemark.common.runtime.Initializer;
import io.tidemark.common.runtime.JobWarnings;
import io.tidemark.common.runtime.KeyedRecord;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/**
 * Encodes changes, and picks their partitions as Kafka's own producer would. A change that is too
 * large for the topic is rejected.
 */
final class MessageEncodeOperator extends BaseOperator<Event, KeyedRecord<OutgoingRecord>> {
    private static final long serialVersionUID = 1L;

    private final TopicTable target;
    private final @Nullable TopicRegistration registration;
    private final Topic topic;
    private final TableShape table;
    private final boolean insertOnly;

    private transient List<Bytes> partitions;
    private transient MessageWriter values;
    private transient RowWriter keyWriter;
    private transient ReusedJsonGenerator generator;
    private transient UnaryOperator<byte[]> kafkaKeys;
    private transient RowCodec keys;
    private transient int nextPartition;
    private transient int maxBytes;

    MessageEncodeOperator(
            TopicTable target, boolean insertOnly, @Nullable TopicRegistration registration) {
        this.target = target;
        this.registration = registration;
        this.topic = target.topic();
        this.table = target.shape();
        this.insertOnly = insertOnly;
    }

    @Initializer
    @Override
    public void open() {
        partitions =
                IntStream.range(0, target.ensureTopic()).mapToObj(OutgoingRecord::routeTo).toList();
        if (!table.hasKey() && topic.isCompacted()) {
            throw new NonRecoverableException(
                    "%s: topic '%s' is compacted, so Kafka takes only messages with a key, and '%s' has none. Give it a key, or set the topic's cleanup.policy to delete."
                            .formatted(topic.declaredAt(), topic.name(), table.name()));
        }
        if (registration != null && subtask() == 0) {
            registration.publish(
                    warning ->
                            JobWarnings.raise(
                                    getRuntimeContext().getJobInfo().getJobId(), warning));
        }
        kafkaKeys = target.kafkaKeys();
        maxBytes = Producers.maxMessageBytes(topic);
        values = new MessageWriter(table);
        keyWriter = new RowWriter(table.rowType(), table.key());
        keys = RowCodec.ofKey(table);
        generator = new ReusedJsonGenerator();
    }

    @Override
    protected void process(Event event) {
        if (event instanceof WatermarkEvent progress) {
            partitions.forEach(partition -> emit(KeyedRecord.progress(partition, progress)));
        } else if (event instanceof SplitEvent signal
                && signal.kind() == SplitEvent.Kind.WHOLE_TABLE) {
            Marker whole = new Marker(Marker.Type.WHOLE, table.name(), Clocks.UNSET);
            for (int partition = 0; partition < partitions.size(); partition++) {
                emit(
                        KeyedRecord.value(
                                partitions.get(partition), whole.toMessage(partition, kafkaKeys)));
            }
        } else if (event instanceof Change change && table.hasKey()) {
            if (change.before() == null) {
                sendKeyed(change);
            } else {
                KeyRouter.byKey(change, keys, (unused, part) -> sendKeyed(part));
            }
        } else if (event instanceof Change change) {
            // With no key, only one partition keeps a row's removal behind its insert.
            nextPartition = insertOnly ? (nextPartition + 1) % partitions.size() : 0;
            sendUnkeyed(change);
        }
    }

    private void sendKeyed(Change change) {
        byte[] key =
                kafkaKeys.apply(generator.toBytes(json -> keyWriter.write(change.row(), json)));
        int partition = Utils.toPositive(Utils.murmur2(key)) % partitions.size();
        byte[] value = values.toBytes(change);
        if (key.length + value.length > maxBytes) {
            emit(KeyedRecord.value(partitions.get(partition), OutgoingRecord.gap(partition)));
            value = values.withoutOldImage(change);
        }
        if (key.length + value.length > maxBytes) {
            refuse(change, key.length + value.length);
            if (change.before() != null && change.after() != null) {
                // Delete the row, or the topic would keep its old values.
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
                        tooLarge(bytes, maxBytes, topic),
                        values.toText(change)));
    }

    static String tooLarge(int bytes, int maxBytes, Topic topic) {
        return "the message has %s bytes, but topic '%s' and its producer take %s. Raise the topic's max.message.bytes, and restart the job"
                .formatted(bytes, topic.name(), maxBytes);
    }

    private void send(int partition, byte @Nullable [] key, byte @Nullable [] value) {
        emit(
                KeyedRecord.value(
                        partitions.get(partition),
                        new OutgoingRecord(partition, key, value, null)));
    }
}
