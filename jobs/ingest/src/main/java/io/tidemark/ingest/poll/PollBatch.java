package io.tidemark.ingest.poll;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.codec.StoredFormat;
import io.tidemark.ingest.follow.CaptureState;
import io.tidemark.ingest.follow.Follower;
import io.tidemark.ingest.follow.ScanKind;
import io.tidemark.ingest.table.DatabaseIdentity;
import io.tidemark.ingest.table.StoredTexts;
import io.tidemark.ingest.table.TableRef;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The positions of all shards after a batch of reports.
 *
 * @param number counts from 1 at each start
 */
record PollBatch(long number, List<PollPosition> positions) implements Follower.Position {
    static final PollBatch NONE = new PollBatch(0, List.of());
    private static final StoredFormat FORMAT = new StoredFormat("poll cursors", 1, 2);

    Optional<PollPosition> positionOf(TableRef table) {
        return positions.stream().filter(position -> position.table().equals(table)).findFirst();
    }

    @Override
    public byte[] toBytes() {
        ByteWriter out = FORMAT.writer().writeLong(positions.size());
        positions.forEach(position -> position.write(out));
        return out.toArray();
    }

    static List<PollPosition> read(byte[] stored) {
        return stored.length == 0
                ? List.of()
                : StoredTexts.read(FORMAT.reader(stored), PollPosition::read);
    }

    /** Version 1 was the source's whole state, with each shard's snapshot and comparisons. */
    static CaptureState migrate(String uid, String token, boolean bare, byte[] stored) {
        ByteReader in = FORMAT.reader(stored);
        boolean snapshotEnded = in.readLong() == 1;
        List<PollPosition> positions = new ArrayList<>();
        List<CaptureState.Shard> shards = new ArrayList<>();
        while (in.hasMore()) {
            TableRef ref = TableRef.read(in);
            String phase = in.readText();
            List<String> scanned = StoredTexts.read(in);
            PollPosition.Cursor cursor = PollPosition.Cursor.read(in);
            boolean comparisonIsDue =
                    in.readLong() <= System.currentTimeMillis() || phase.equals("COMPARING");
            positions.add(new PollPosition(ref, !phase.equals("NEW"), cursor, in.readText()));
            CaptureState.Scan scan = null;
            if (phase.equals("NEW") || phase.equals("SNAPSHOT")) {
                // A scan that starts again sends no row twice, but for a bare snapshot's.
                scan =
                        new CaptureState.Scan(
                                snapshotEnded ? ScanKind.NEW_SHARD : ScanKind.SNAPSHOT,
                                "its snapshot is due",
                                bare,
                                bare ? scanned : List.of());
            } else if (comparisonIsDue && !bare) {
                scan = CaptureState.Scan.due(ScanKind.AUDIT, "its audit is due");
            }
            shards.add(new CaptureState.Shard(ref, "", scan, "", System.currentTimeMillis(), 0));
        }
        return new CaptureState(
                List.of(
                        new CaptureState.Table(
                                uid, token, snapshotEnded, "", DatabaseIdentity.UNKNOWN, shards)),
                new PollBatch(0, positions));
    }
}
