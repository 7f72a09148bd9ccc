package io.tidemark.merge.commit;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.merge.store.StagedBatch;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/**
 * The batches of one checkpoint. Its id is random, because checkpoint ids repeat after a restore.
 */
public record Commit(UUID id, List<StagedBatch> batches) {
    public long rows() {
        return batches.stream().mapToLong(StagedBatch::rows).sum();
    }

    void write(ByteWriter out) {
        out.writeText(id.toString()).writeLong(batches.size());
        batches.forEach(batch -> batch.write(out));
    }

    static Commit read(ByteReader in, boolean ofMirror) {
        UUID id = UUID.fromString(in.readText());
        List<StagedBatch> batches = new ArrayList<>();
        for (int left = in.readInt(); left > 0; left--) {
            batches.add(StagedBatch.read(in, ofMirror));
        }
        return new Commit(id, batches);
    }
}
