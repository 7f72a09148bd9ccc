package io.tidemark.common.clock;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.bytes.ByteReader;
import io.tidemark.common.bytes.ByteWriter;
import io.tidemark.common.bytes.StoredFormat;
import java.util.Map;

/** Stores which lanes' writers are at rest, since a writer says so only once. */
final class WriterRests {
    static final StoredFormat FORMAT = new StoredFormat("writers at rest", 1);

    private WriterRests() {}

    static void write(Map<Integer, Lane> lanes, ByteWriter out) {
        lanes.forEach(
                (id, lane) -> {
                    if (lane.writerRests()) {
                        out.writeLong(id).writeLong(lane.revision()).writeLong(lane.writerRestMs());
                    }
                });
    }

    /** Adds what one subtask stored to the restored lanes. */
    static void read(ByteReader in, Map<Integer, Lane> lanes) {
        while (in.hasMore()) {
            Lane lane = requireNonNull(lanes.get(in.readInt()));
            long revision = in.readLong();
            long restMs = in.readLong();
            // That subtask may have had a stale copy of the lane.
            if (revision == lane.revision()) {
                lane.setWriterRest(restMs);
            }
        }
    }
}
