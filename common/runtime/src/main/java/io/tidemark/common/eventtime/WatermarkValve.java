package io.tidemark.common.eventtime;

import io.tidemark.common.change.Clocks;
import io.tidemark.common.change.EarlyFireTimes;
import io.tidemark.common.change.SnapshotPhase;
import io.tidemark.common.change.WatermarkEvent;
import java.util.HashMap;
import java.util.Map;

/**
 * Takes the lowest of the {@link WatermarkEvent}s of all upstream subtasks. It needs no state: all
 * of them report again after a restore, and until then no clock moves and no snapshot ends.
 */
public final class WatermarkValve {
    private final Map<Integer, WatermarkEvent> bySender = new HashMap<>();
    private SnapshotPhase snapshot = SnapshotPhase.NONE;
    private Clocks clocks = Clocks.NONE;
    private EarlyFireTimes early = EarlyFireTimes.NONE;
    private boolean isWatermark;

    /** Takes one subtask's watermark, and returns whether it differs from that subtask's last. */
    public boolean accept(WatermarkEvent watermark) {
        if (watermark.equals(bySender.put(watermark.sender(), watermark))) {
            return false;
        }
        isWatermark = watermark.isWatermark();
        int shares = 0;
        int totalShares = 0;
        SnapshotPhase joined = SnapshotPhase.NONE;
        Clocks lowest = watermark.clocks();
        EarlyFireTimes earliest = watermark.early();
        boolean unaware = false;
        for (WatermarkEvent report : bySender.values()) {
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

    public EarlyFireTimes early() {
        return early;
    }

    /** Whether {@link #clocks()} holds a stream's published watermark. */
    public boolean isWatermark() {
        return isWatermark;
    }
}
