package io.tidemark.window.kind;

import io.tidemark.window.aggregate.Entry;
import java.util.Arrays;

/**
 * Runs of rows with one value. ON at 1, OFF at 2 and ON at 3 are three windows. Deleting the OFF
 * joins its neighbours into one window from 1 to 3.
 */
public final class StateWindows extends NeighbourCutWindows {
    private final int column;

    public StateWindows(int column) {
        this.column = column;
    }

    @Override
    public int between(byte[] earlier, byte[] later) {
        return Arrays.equals(Entry.copyOfValue(earlier, column), Entry.copyOfValue(later, column))
                ? 0
                : CUT;
    }

    /**
     * A row right on the watermark is not expired, and may be the one that closed the run before
     * it.
     */
    @Override
    public boolean reachesFinalWindows() {
        return true;
    }

    @Override
    public boolean isDueByStart() {
        return true;
    }

    @Override
    WindowSpan windowFrom(Timeline timeline, long rank) {
        long to = endOfStretch(timeline, rank);
        long closesAtMs =
                WindowCloseRule.ofStateWindow(to == timeline.size() ? null : timeline.timeAt(to));
        return new WindowSpan(
                rank, to, startAt(timeline, rank), timeline.timeAt(to - 1), closesAtMs, true);
    }
}
