package io.tidemark.window.kind;

import io.tidemark.window.aggregate.Entry;
import io.tidemark.window.aggregate.Moment;

/**
 * Rows whose neighbours are at most a gap apart. With a gap of 5, rows at 1, 4 and 8 are one window
 * from 1 to 13. Deleting the row at 4 splits it into 1 to 6 and 8 to 13.
 */
public final class SessionWindows extends NeighbourCutWindows {
    private final long gapMs;

    public SessionWindows(long gapMs) {
        this.gapMs = gapMs;
    }

    @Override
    public int between(byte[] earlier, byte[] later) {
        return Entry.time(later).isAfter(Entry.time(earlier).plusMs(gapMs)) ? CUT : 0;
    }

    @Override
    public long allDueMs(long timeMs) {
        return WindowCloseRule.ofSession(timeMs, gapMs);
    }

    @Override
    long trailMs() {
        return gapMs;
    }

    @Override
    WindowSpan windowFrom(Timeline timeline, long rank) {
        long to = endOfStretch(timeline, rank);
        Moment last = timeline.timeAt(to - 1);
        return new WindowSpan(
                rank,
                to,
                startAt(timeline, rank),
                last.plusMs(gapMs),
                WindowCloseRule.ofSession(last.ms(), gapMs),
                true);
    }
}
