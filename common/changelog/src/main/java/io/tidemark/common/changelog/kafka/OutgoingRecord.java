package io.tidemark.common.changelog.kafka;

import io.tidemark.common.change.NetworkSerializer;
import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.codec.Bytes;
import java.io.IOException;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/**
 * A Kafka record on its way to the producer.
 *
 * @param marked whether it is a row of a writer that publishes watermarks
 * @param stamp the value of a row's {@link StampHeader}
 * @param exact that of its {@link ExactHeader}
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and copies would cost.
public record OutgoingRecord(
        int partition,
        byte @Nullable [] key,
        byte @Nullable [] value,
        byte @Nullable [] markerHeader,
        boolean marked,
        byte @Nullable [] stamp,
        byte @Nullable [] exact) {
    public static final NetworkSerializer<OutgoingRecord> SERIALIZER = new MessageSerializer();

    public OutgoingRecord(
            int partition,
            byte @Nullable [] key,
            byte @Nullable [] value,
            byte @Nullable [] markerHeader) {
        this(partition, key, value, markerHeader, false, null, null);
    }

    /**
     * Is never written. It says that a change was left out of the partition, or has lost its old
     * image.
     */
    public static OutgoingRecord gap(int partition) {
        return new OutgoingRecord(partition, null, null, null);
    }

    public boolean isGap() {
        return key == null && value == null;
    }

    /** A tombstone takes only the last of these headers. */
    public OutgoingRecord with(
            boolean isMarked, byte @Nullable [] rowStamp, byte @Nullable [] number) {
        return new OutgoingRecord(
                partition,
                key,
                value,
                markerHeader,
                isMarked && value != null,
                value == null ? null : rowStamp,
                number);
    }

    public ProducerRecord<byte[], byte[]> toRecord(String topic) {
        ProducerRecord<byte[], byte[]> record = new ProducerRecord<>(topic, partition, key, value);
        if (markerHeader != null) {
            record.headers().add(Marker.HEADER, markerHeader);
        } else if (marked) {
            record.headers().add(Marker.MARKED_HEADER, new byte[0]);
        }
        if (stamp != null) {
            record.headers().add(StampHeader.NAME, stamp);
        }
        if (exact != null) {
            record.headers().add(ExactHeader.NAME, exact);
        }
        return record;
    }

    /** The key that steers a partition's messages and watermarks to the subtask that writes it. */
    public static Bytes routeTo(int partition) {
        return new Bytes(new ByteWriter().writeLong(partition).toArray());
    }

    public static int partitionOf(Bytes route) {
        return new ByteReader(route.array()).readInt();
    }

    private record MessageSerializer() implements NetworkSerializer<OutgoingRecord> {
        @Override
        public void write(OutgoingRecord message, DataOutputView out) throws IOException {
            out.writeInt(message.partition);
            NetworkSerializer.writeBytes(message.key, out);
            NetworkSerializer.writeBytes(message.value, out);
            NetworkSerializer.writeBytes(message.markerHeader, out);
            out.writeBoolean(message.marked);
            NetworkSerializer.writeBytes(message.stamp, out);
            NetworkSerializer.writeBytes(message.exact, out);
        }

        @Override
        public OutgoingRecord read(DataInputView in) throws IOException {
            return new OutgoingRecord(
                    in.readInt(),
                    NetworkSerializer.readBytes(in),
                    NetworkSerializer.readBytes(in),
                    NetworkSerializer.readBytes(in),
                    in.readBoolean(),
                    NetworkSerializer.readBytes(in),
                    NetworkSerializer.readBytes(in));
        }
    }
}
