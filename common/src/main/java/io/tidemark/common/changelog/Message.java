package io.tidemark.common.changelog;

import io.tidemark.common.bytes.ByteReader;
import io.tidemark.common.bytes.ByteWriter;
import io.tidemark.common.bytes.Bytes;
import io.tidemark.common.runtime.Wire;
import java.io.IOException;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/**
 * A Kafka record on its way to the producer.
 *
 * @param marked whether it is a row of a writer that publishes marks
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and copies would cost.
record Message(
        int partition,
        byte @Nullable [] key,
        byte @Nullable [] value,
        byte @Nullable [] markerHeader,
        boolean marked) {
    static final Wire<Message> WIRE = new MessageWire();

    Message asMarked() {
        return new Message(partition, key, value, markerHeader, value != null);
    }

    ProducerRecord<byte[], byte[]> toRecord(String topic) {
        ProducerRecord<byte[], byte[]> record = new ProducerRecord<>(topic, partition, key, value);
        if (markerHeader != null) {
            record.headers().add(Marker.HEADER, markerHeader);
        } else if (marked) {
            record.headers().add(Marker.MARKED_HEADER, new byte[0]);
        }
        return record;
    }

    /** The key that steers a partition's messages and progress to the subtask that writes it. */
    static Bytes routeTo(int partition) {
        return new Bytes(new ByteWriter().writeLong(partition).toArray());
    }

    static int partitionOf(Bytes route) {
        return new ByteReader(route.array()).readInt();
    }

    private record MessageWire() implements Wire<Message> {
        @Override
        public void write(Message message, DataOutputView out) throws IOException {
            out.writeInt(message.partition);
            Wire.writeBytes(message.key, out);
            Wire.writeBytes(message.value, out);
            Wire.writeBytes(message.markerHeader, out);
            out.writeBoolean(message.marked);
        }

        @Override
        public Message read(DataInputView in) throws IOException {
            return new Message(
                    in.readInt(),
                    Wire.readBytes(in),
                    Wire.readBytes(in),
                    Wire.readBytes(in),
                    in.readBoolean());
        }
    }
}
