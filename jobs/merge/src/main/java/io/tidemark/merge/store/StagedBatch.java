package io.tidemark.merge.store;

import io.tidemark.common.change.NetworkSerializer;
import io.tidemark.common.change.NetworkTypeInfo;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/**
 * The rows that one writer staged between two barriers. They are numbered without gaps.
 *
 * @param attempt drawn at random when the writer opens, so that no other attempt can use it
 */
public record StagedBatch(UUID attempt, long firstSequence, long rows) {
    public static final TypeInformation<StagedBatch> TYPE =
            new NetworkTypeInfo<>(StagedBatch.class, new BatchSerializer());

    /** SQL that finds its rows in the stage. */
    public String condition() {
        return "tidemark_attempt = '%s' AND tidemark_sequence BETWEEN %s AND %s"
                .formatted(attempt, firstSequence, firstSequence + rows - 1);
    }

    /** The number after its last. */
    public long end() {
        return firstSequence + rows;
    }

    public StagedBatch between(long first, long end) {
        return new StagedBatch(attempt, first, end - first);
    }

    public List<StagedBatch> inPartsOf(long most) {
        List<StagedBatch> parts = new ArrayList<>();
        for (long done = 0; done < rows; done += most) {
            parts.add(new StagedBatch(attempt, firstSequence + done, Math.min(most, rows - done)));
        }
        return parts;
    }

    private record BatchSerializer() implements NetworkSerializer<StagedBatch> {
        @Override
        public void write(StagedBatch batch, DataOutputView out) throws IOException {
            out.writeUTF(batch.attempt.toString());
            out.writeLong(batch.firstSequence);
            out.writeLong(batch.rows);
        }

        @Override
        public StagedBatch read(DataInputView in) throws IOException {
            return new StagedBatch(UUID.fromString(in.readUTF()), in.readLong(), in.readLong());
        }
    }
}
