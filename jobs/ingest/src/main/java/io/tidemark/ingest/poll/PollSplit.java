package io.tidemark.ingest.poll;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.codec.StoredFormat;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.connector.source.SourceSplit;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/** All tables of one server, which share a connection, and how far each has been read. */
record PollSplit(boolean snapshotEnded, List<PollPosition> positions) implements SourceSplit {
    static final String ID = "server";
    static final PollSplit NEW = new PollSplit(false, List.of());

    private static final StoredFormat FORMAT = new StoredFormat("poll cursors", 1);

    @Override
    public String splitId() {
        return ID;
    }

    static final class Serializer implements SimpleVersionedSerializer<PollSplit> {
        @Override
        public int getVersion() {
            return FORMAT.version();
        }

        @Override
        public byte[] serialize(PollSplit split) {
            ByteWriter out = FORMAT.writer().writeLong(split.snapshotEnded ? 1 : 0);
            split.positions.forEach(position -> position.write(out));
            return out.toArray();
        }

        @Override
        public PollSplit deserialize(int version, byte[] stored) {
            ByteReader in = FORMAT.reader(stored);
            boolean snapshotEnded = in.readLong() == 1;
            List<PollPosition> positions = new ArrayList<>();
            while (in.hasMore()) {
                positions.add(PollPosition.read(in));
            }
            return new PollSplit(snapshotEnded, positions);
        }
    }
}
