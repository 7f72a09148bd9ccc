package io.tidemark.merge.store;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.change.NetworkSerializer;
import io.tidemark.common.change.NetworkTypeInfo;
import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.mirror.MirrorTable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.jspecify.annotations.Nullable;

/**
 * The rows that one writer staged between two barriers. They are numbered without gaps.
 *
 * @param attempt drawn at random when the writer opens, so that no other attempt can use it
 * @param table in a mirror, the definition that they follow. A batch without rows brings only that
 */
public record StagedBatch(
        UUID attempt, long firstSequence, long rows, @Nullable MirrorTable table) {
    public static final TypeInformation<StagedBatch> TYPE =
            new NetworkTypeInfo<>(StagedBatch.class, new BatchSerializer());

    public StagedBatch(UUID attempt, long firstSequence, long rows) {
        this(attempt, firstSequence, rows, null);
    }

    public void write(ByteWriter out) {
        out.writeText(attempt.toString()).writeLong(firstSequence).writeLong(rows);
        if (table != null) {
            out.writeText(table.toText());
        }
    }

    public static StagedBatch read(ByteReader in, boolean withTable) {
        return new StagedBatch(
                UUID.fromString(in.readText()),
                in.readLong(),
                in.readLong(),
                withTable ? MirrorTable.of(in.readText()) : null);
    }

    /** SQL that finds its rows in the stage. */
    public String condition() {
        return "tidemark_attempt = '%s' AND tidemark_sequence BETWEEN %s AND %s"
                .formatted(attempt, firstSequence, firstSequence + rows - 1);
    }

    public StagedBatch of(@Nullable MirrorTable other) {
        return new StagedBatch(attempt, firstSequence, rows, other);
    }

    /** The number after its last. */
    public long end() {
        return firstSequence + rows;
    }

    public StagedBatch between(long first, long end) {
        return new StagedBatch(attempt, first, end - first, table);
    }

    public List<StagedBatch> inPartsOf(long most) {
        List<StagedBatch> parts = new ArrayList<>();
        for (long done = 0; done < rows; done += most) {
            parts.add(
                    new StagedBatch(
                            attempt, firstSequence + done, Math.min(most, rows - done), table));
        }
        return parts;
    }

    private record BatchSerializer() implements NetworkSerializer<StagedBatch> {
        @Override
        public void write(StagedBatch batch, DataOutputView out) throws IOException {
            ByteWriter bytes = new ByteWriter().writeLong(batch.table == null ? 0 : 1);
            batch.write(bytes);
            NetworkSerializer.writeBytes(bytes.toArray(), out);
        }

        @Override
        public StagedBatch read(DataInputView in) throws IOException {
            ByteReader bytes = new ByteReader(requireNonNull(NetworkSerializer.readBytes(in)));
            return StagedBatch.read(bytes, bytes.readLong() == 1);
        }
    }
}
