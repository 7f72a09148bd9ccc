package io.tidemark.common.changelog;

import io.tidemark.common.bytes.ByteReader;
import io.tidemark.common.bytes.ByteWriter;
import io.tidemark.common.bytes.Bytes;
import io.tidemark.common.runtime.Wire;
import java.io.IOException;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.jspecify.annotations.Nullable;

/** A Kafka record on its way to the producer. */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and copies would cost.
record Message(
        int partition,
        byte @Nullable [] key,
        byte @Nullable [] value,
        byte @Nullable [] markerHeader) {
    static final Wire<Message> WIRE = new MessageWire();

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
        }

        @Override
        public Message read(DataInputView in) throws IOException {
            return new Message(
                    in.readInt(), Wire.readBytes(in), Wire.readBytes(in), Wire.readBytes(in));
        }
    }
}
