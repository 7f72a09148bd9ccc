package io.tidemark.common.clock;

import io.tidemark.common.change.Clocks;
import io.tidemark.common.change.Early;
import io.tidemark.common.change.Progress;
import io.tidemark.common.change.SnapshotPhase;
import java.util.HashMap;
import java.util.Map;

/**
 * Joins the {@link Progress} of all subtasks ahead of a shuffle. It needs no state, since they all
 * speak again after a restore, and until they have, no clock moves and no snapshot ends.
 */
public final class ProgressValve {
    private final Map<Integer, Progress> bySender = new HashMap<>();
    private SnapshotPhase snapshot = SnapshotPhase.NONE;
    private Clocks clocks = Clocks.NONE;
    private Early early = Early.NONE;
    private boolean isMark;

    /** Takes one report, and says whether it was news. */
    public boolean accept(Progress progress) {
        if (progress.equals(bySender.put(progress.sender(), progress))) {
            return false;
        }
        isMark = progress.isMark();
        int shares = 0;
        int totalShares = 0;
        SnapshotPhase joined = SnapshotPhase.NONE;
        Clocks lowest = progress.clocks();
        Early earliest = progress.early();
        boolean unaware = false;
        for (Progress report : bySender.values()) {
            shares += report.shares();
            totalShares = Math.max(totalShares, report.totalShares());
            joined = joined.and(report.snapshot());
            lowest = lowest.min(report.clocks());
            earliest = earliest.min(report.early());
            unaware |= report.wholeTable() && report.snapshot() == SnapshotPhase.NONE;
        }
        if (shares >= totalShares) {
            clocks = clocks.max(lowest);
            early = early.max(earliest);
        }
        // A sender that has not yet heard of its table's snapshot still has rows of it to send.
        boolean endsEarly = joined == SnapshotPhase.ENDED && unaware;
        if ((shares >= totalShares && !endsEarly) || joined == SnapshotPhase.RUNNING) {
            snapshot = joined;
        }
        return true;
    }

    public SnapshotPhase snapshot() {
        return snapshot;
    }

    public Clocks clocks() {
        return clocks;
    }

    public Early early() {
        return early;
    }

    /** Whether {@link #clocks()} holds a stream's published mark. */
    public boolean isMark() {
        return isMark;
    }
}
