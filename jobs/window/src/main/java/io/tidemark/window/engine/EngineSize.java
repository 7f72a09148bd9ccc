package io.tidemark.window.engine;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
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

    /** The open windows that have no timer to count them out, by the watermark that closes them. */
    private final TreeMap<Long, Long> untimed = new TreeMap<>();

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

    public void write(ByteWriter out) {
        out.writeLong(rows).writeLong(openWindows);
        untimed.forEach((closingMs, count) -> out.writeLong(closingMs).writeLong(count));
    }

    /** Takes over what one subtask has written. */
    public void add(ByteReader stored) {
        rows += stored.readLong();
        openWindows += stored.readLong();
        while (stored.hasMore()) {
            untimed.merge(stored.readLong(), stored.readLong(), Long::sum);
        }
    }

    void countUntimed(long closingMs, long more) {
        untimed.merge(closingMs, more, Long::sum);
        openWindows += more;
    }

    void closeUntimed(long watermarkMs) {
        while (!untimed.isEmpty() && untimed.firstKey() <= watermarkMs) {
            openWindows -= untimed.pollFirstEntry().getValue();
        }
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
