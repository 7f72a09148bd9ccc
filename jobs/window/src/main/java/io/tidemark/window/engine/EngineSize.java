package io.tidemark.window.engine;

import io.tidemark.window.kind.TimeRange;
import java.util.TreeMap;

/** What all shards of an engine hold together. Other threads may read the two counts. */
public final class EngineSize {
    /** The open windows of one shard, and the start of the first. */
    record Open(long windows, long startMs) {
        static final Open NONE = new Open(0, 0);
    }

    private final boolean tracksStarts;

    /** How many shards have their first open window at each time. */
    private final TreeMap<Long, Integer> openStarts = new TreeMap<>();

    private long rows;
    private long openWindows;

    EngineSize(boolean tracksStarts) {
        this.tracksStarts = tracksStarts;
    }

    public long rows() {
        return rows;
    }

    public long openWindows() {
        return openWindows;
    }

    /** Takes over counts from before a restore. */
    public void add(long moreRows, long moreOpenWindows) {
        rows += moreRows;
        openWindows += moreOpenWindows;
    }

    void addRows(long more) {
        rows += more;
    }

    void replace(Open before, Open after) {
        openWindows += after.windows() - before.windows();
        countStart(before, -1);
        countStart(after, 1);
    }

    void countStart(Open open, int sign) {
        if (tracksStarts && open.windows() > 0) {
            openStarts.merge(
                    open.startMs(), sign, (held, more) -> held + more == 0 ? null : held + more);
        }
    }

    long earliestOpenStartMs() {
        return openStarts.isEmpty() ? TimeRange.NEVER : openStarts.firstKey();
    }
}
