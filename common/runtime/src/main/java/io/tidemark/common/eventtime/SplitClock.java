package io.tidemark.common.eventtime;

import io.tidemark.common.change.Clocks;
import io.tidemark.common.change.SnapshotPhase;
import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import java.util.List;

/**
 * The checkpointed event time of one split: a clock for each stream, and its snapshot phase.
 *
 * <p>Rows move the clocks, unless the split carries its writer's watermarks, which then do so
 * alone. Snapshot rows come in key order, so their times count only when the snapshot ends. Our
 * sources announce that end. Another tool's snapshot ends with the first other row, or when nothing
 * is left to read.
 */
final class SplitClock {
    private enum Snapshot {
        NONE,
        UNANNOUNCED,
        ANNOUNCED,
        ENDED
    }

    private Snapshot snapshot = Snapshot.NONE;
    private Clocks clocks = Clocks.NONE;
    private Clocks heldBack = Clocks.NONE;
    private boolean followsWatermarks;
    private long writerRestMs = Clocks.UNSET;
    private boolean hasHistory;

    /** Tells the newest copy from stale ones, after the split has moved between subtasks. */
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

    /** Whether it has ever delivered a change or a watermark, or ended a snapshot. */
    boolean hasHistory() {
        return hasHistory;
    }

    boolean isInAnnouncedSnapshot() {
        return snapshot == Snapshot.ANNOUNCED;
    }

    void startSnapshot() {
        revision++;
        snapshot = Snapshot.ANNOUNCED;
    }

    void endSnapshot() {
        revision++;
        snapshot = Snapshot.ENDED;
        hasHistory = true;
        if (!followsWatermarks) {
            clocks = clocks.max(heldBack);
        }
    }

    void endUnannouncedSnapshot() {
        if (snapshot == Snapshot.UNANNOUNCED) {
            endSnapshot();
        }
    }

    /** Called for each change, before {@link #observe} gets its times. */
    void onChange(boolean snapshotRow) {
        revision++;
        hasHistory = true;
        if (snapshotRow && snapshot != Snapshot.ANNOUNCED) {
            snapshot = Snapshot.UNANNOUNCED;
        } else if (!snapshotRow && snapshot == Snapshot.UNANNOUNCED) {
            endSnapshot();
        }
    }

    /** Takes a row's time, and returns whether it is ahead of the clock. */
    boolean observe(int slot, long timeMs) {
        if (followsWatermarks || timeMs <= clocks.get(slot)) {
            return false;
        }
        if (phase() == SnapshotPhase.RUNNING) {
            heldBack = heldBack.advance(slot, timeMs);
        } else {
            clocks = clocks.advance(slot, timeMs);
        }
        return true;
    }

    boolean followsWatermarks() {
        return followsWatermarks;
    }

    /** Whether its writer has said that it is at rest, and no watermark of it has moved since. */
    boolean writerRests() {
        return writerRestMs != Clocks.UNSET;
    }

    long writerRestMs() {
        return writerRestMs;
    }

    /** {@link Clocks#UNSET} ends the rest. */
    void setWriterRest(long timeMs) {
        revision++;
        writerRestMs = timeMs;
    }

    long revision() {
        return revision;
    }

    /** Takes a watermark of the split's writer, which has allowed for its own snapshot. */
    void onWatermark(long watermarkMs, int slots) {
        revision++;
        followsWatermarks = true;
        hasHistory = true;
        heldBack = Clocks.NONE;
        if (watermarkMs != Clocks.UNSET) {
            writerRestMs = Clocks.UNSET;
        }
        for (int slot = 0; slot < slots; slot++) {
            clocks = clocks.advance(slot, watermarkMs);
        }
    }

    /** Takes the time of a row that came unmarked, in case no more watermarks come. */
    void holdBack(int slot, long timeMs) {
        heldBack = heldBack.advance(slot, timeMs);
    }

    /** Whether unmarked rows have come since the last watermark. */
    boolean awaitsWatermark() {
        return followsWatermarks && !heldBack.equals(Clocks.NONE);
    }

    /** Another writer has taken over, so rows move the clocks again. */
    void stopFollowingWatermarks() {
        if (followsWatermarks) {
            revision++;
            followsWatermarks = false;
            writerRestMs = Clocks.UNSET;
            advance(heldBack);
        }
    }

    /** Moves the clocks without a row, unless a snapshot is running. */
    void advance(Clocks to) {
        if (phase() != SnapshotPhase.RUNNING) {
            revision++;
            clocks = clocks.max(to);
        }
    }

    /** Moves one clock, unless the split's writer does so by watermarks. */
    void raise(int slot, long timeMs) {
        if (!followsWatermarks) {
            advance(Clocks.NONE.advance(slot, timeMs));
        }
    }

    /** Starts a stream that has no clock yet where another stands. */
    void copyIfUnset(int from, int to) {
        if (clocks.get(to) == Clocks.UNSET && heldBack.get(to) == Clocks.UNSET) {
            clocks = clocks.advance(to, clocks.get(from));
            heldBack = heldBack.advance(to, heldBack.get(from));
        }
    }

    /** Clocks are stored under their streams' names, since an edit may reorder the slots. */
    void write(ByteWriter out, List<String> streams) {
        out.writeLong(revision)
                .writeText(snapshot.name())
                .writeLong(followsWatermarks ? 1 : 0)
                .writeLong(hasHistory ? 1 : 0)
                .writeLong(streams.size());
        for (int slot = 0; slot < streams.size(); slot++) {
            out.writeText(streams.get(slot))
                    .writeLong(clocks.get(slot))
                    .writeLong(heldBack.get(slot));
        }
    }

    static SplitClock read(ByteReader in, List<String> streams) {
        SplitClock split = new SplitClock();
        split.revision = in.readLong();
        split.snapshot = Snapshot.valueOf(in.readText());
        split.followsWatermarks = in.readLong() == 1;
        split.hasHistory = in.readLong() == 1;
        for (int left = in.readInt(); left > 0; left--) {
            int slot = streams.indexOf(in.readText());
            long clock = in.readLong();
            long held = in.readLong();
            if (slot >= 0) {
                split.clocks = split.clocks.advance(slot, clock);
                split.heldBack = split.heldBack.advance(slot, held);
            }
        }
        return split;
    }

    static SplitClock newer(SplitClock left, SplitClock right) {
        return left.revision >= right.revision ? left : right;
    }
}
