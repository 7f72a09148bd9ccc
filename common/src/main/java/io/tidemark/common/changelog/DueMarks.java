package io.tidemark.common.changelog;

import io.tidemark.common.change.Clocks;
import io.tidemark.common.clock.ProgressValve;
import java.util.ArrayList;
import java.util.List;

/**
 * Works out what the readers of one partition have yet to hear of a stream's marks. A rest is told
 * once, and lasts until a mark moves, so a topic at rest does not grow.
 */
final class DueMarks {
    private final String table;
    private long markMs = Clocks.UNSET;
    private long earlyMarkMs = Clocks.UNSET;
    private long restMs = Clocks.UNSET;
    private boolean markMoved;
    private boolean earlyMarkMoved;
    private boolean rests;
    private boolean restTold;

    DueMarks(String table) {
        this.table = table;
    }

    void note(ProgressValve valve) {
        long newMarkMs = valve.clocks().get(0);
        long newEarlyMarkMs = valve.early().clocks().get(0);
        long newRestMs = valve.early().restTimes().get(0);
        if (newMarkMs > markMs || newEarlyMarkMs > earlyMarkMs) {
            rests = false;
            restTold = false;
        }
        markMoved |= newMarkMs > markMs;
        earlyMarkMoved |= newEarlyMarkMs > earlyMarkMs;
        rests |= newRestMs > restMs;
        markMs = newMarkMs;
        earlyMarkMs = newEarlyMarkMs;
        restMs = newRestMs;
    }

    /** In the order in which they must be written. */
    List<Marker> take() {
        List<Marker> due = new ArrayList<>();
        if (markMoved) {
            due.add(new Marker(Marker.Type.MARK, table, markMs));
        }
        if (earlyMarkMoved && earlyMarkMs > markMs) {
            due.add(new Marker(Marker.Type.EARLY_MARK, table, earlyMarkMs));
        }
        if (rests && !restTold) {
            due.add(new Marker(Marker.Type.REST, table, restMs));
        }
        markMoved = false;
        earlyMarkMoved = false;
        restTold = rests;
        return due;
    }
}
