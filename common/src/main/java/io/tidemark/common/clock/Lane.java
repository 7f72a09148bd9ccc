package io.tidemark.common.clock;

import io.tidemark.common.bytes.ByteReader;
import io.tidemark.common.bytes.ByteWriter;
import io.tidemark.common.change.Clocks;
import io.tidemark.common.change.SnapshotPhase;
import java.util.List;

/**
 * The clocks and the snapshot of one input partition.
 *
 * <p>Snapshot rows come in key order, so their times are held back until the snapshot ends. A
 * snapshot that a signal started ends with a signal. One that just began with a snapshot row, as
 * other tools' do, ends with the first other row.
 */
final class Lane {
    private enum Snapshot {
        NONE,
        UNANNOUNCED,
        ANNOUNCED,
        ENDED
    }

    private Snapshot snapshot = Snapshot.NONE;
    private Clocks clocks = Clocks.NONE;
    private Clocks heldBack = Clocks.NONE;

    /** Tells the newest copy from stale ones, after the lane has moved between subtasks. */
    private long revision;

    Clocks clocks() {
        return clocks;
    }

    SnapshotPhase phase() {
        return switch (snapshot) {
            case NONE -> SnapshotPhase.NONE;
            case UNANNOUNCED, ANNOUNCED -> SnapshotPhase.RUNNING;
            case ENDED -> SnapshotPhase.ENDED;
        };
    }

    void startSnapshot() {
        revision++;
        snapshot = Snapshot.ANNOUNCED;
    }

    void endSnapshot() {
        revision++;
        snapshot = Snapshot.ENDED;
        clocks = clocks.max(heldBack);
    }

    /** Called for each change, before its times. */
    void meet(boolean snapshotRow) {
        revision++;
        if (snapshotRow && snapshot != Snapshot.ANNOUNCED) {
            snapshot = Snapshot.UNANNOUNCED;
        } else if (!snapshotRow && snapshot == Snapshot.UNANNOUNCED) {
            endSnapshot();
        }
    }

    void observe(int slot, long timeMs, boolean snapshotRow) {
        if (snapshotRow) {
            heldBack = heldBack.advance(slot, timeMs);
        } else {
            clocks = clocks.advance(slot, timeMs);
        }
    }

    /** Clocks are stored under their streams' names, since an edit may reorder the slots. */
    void write(ByteWriter out, List<String> streams) {
        out.writeLong(revision).writeText(snapshot.name()).writeLong(streams.size());
        for (int slot = 0; slot < streams.size(); slot++) {
            out.writeText(streams.get(slot))
                    .writeLong(clocks.get(slot))
                    .writeLong(heldBack.get(slot));
        }
    }

    static Lane read(ByteReader in, List<String> streams) {
        Lane lane = new Lane();
        lane.revision = in.readLong();
        lane.snapshot = Snapshot.valueOf(in.readText());
        for (int left = in.readInt(); left > 0; left--) {
            int slot = streams.indexOf(in.readText());
            long clock = in.readLong();
            long held = in.readLong();
            if (slot >= 0) {
                lane.clocks = lane.clocks.advance(slot, clock);
                lane.heldBack = lane.heldBack.advance(slot, held);
            }
        }
        return lane;
    }

    static Lane newer(Lane left, Lane right) {
        return left.revision >= right.revision ? left : right;
    }
}
