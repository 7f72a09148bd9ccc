package io.tidemark.merge.commit;

import io.tidemark.common.runtime.Wire;
import io.tidemark.common.runtime.WireType;
import java.io.IOException;
import java.util.UUID;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/**
 * The rows that one writer staged between two barriers. They are numbered without gaps.
 *
 * @param attempt drawn at random when the writer opens, so that no other attempt can use it
 */
public record Batch(UUID attempt, long firstSequence, long rows) {
    static final TypeInformation<Batch> TYPE = new WireType<>(Batch.class, new BatchWire());

    public long lastSequence() {
        return firstSequence + rows - 1;
    }

    private record BatchWire() implements Wire<Batch> {
        @Override
        public void write(Batch batch, DataOutputView out) throws IOException {
            out.writeUTF(batch.attempt.toString());
            out.writeLong(batch.firstSequence);
            out.writeLong(batch.rows);
        }

        @Override
        public Batch read(DataInputView in) throws IOException {
            return new Batch(UUID.fromString(in.readUTF()), in.readLong(), in.readLong());
        }
    }
}
