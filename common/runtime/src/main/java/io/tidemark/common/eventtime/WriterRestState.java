package io.tidemark.common.eventtime;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.codec.StoredFormat;
import java.util.Map;

/** Checkpoints which splits' upstream jobs are at rest, since such a job says so only once. */
final class WriterRestState {
    static final StoredFormat FORMAT = new StoredFormat("writers at rest", 1);

    private WriterRestState() {}

    static void write(Map<Integer, SplitClock> splits, ByteWriter out) {
        splits.forEach(
                (id, split) -> {
                    if (split.writerRests()) {
                        out.writeLong(id)
                                .writeLong(split.revision())
                                .writeLong(split.writerRestMs());
                    }
                });
    }

    /** Adds what one subtask stored to the restored splits. */
    static void read(ByteReader in, Map<Integer, SplitClock> splits) {
        while (in.hasMore()) {
            SplitClock split = requireNonNull(splits.get(in.readInt()));
            long revision = in.readLong();
            long restMs = in.readLong();
            // That subtask may have had a stale copy of the split.
            if (revision == split.revision()) {
                split.setWriterRest(restMs);
            }
        }
    }
}
