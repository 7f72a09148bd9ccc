package io.tidemark.window.kind;

import io.tidemark.window.aggregate.Entry;
import io.tidemark.window.aggregate.Moment;
import io.tidemark.window.tree.Tree;
import org.jspecify.annotations.Nullable;

/**
 * Windows from a row that meets one condition to the first row, perhaps the same, that meets
 * another. Each row that meets the second ends a stretch, whose window begins at its first row that
 * meets the first. So the rows before that one, and stretches that have none, are in no window.
 */
public final class EventWindows extends NeighbourCutWindows {
    /** The seam before a row that meets the start condition. */
    private static final int OPENING = 2;

    private final int startColumn;
    private final int endColumn;

    public EventWindows(int startColumn, int endColumn) {
        this.startColumn = startColumn;
        this.endColumn = endColumn;
    }

    @Override
    public int between(byte[] earlier, byte[] later) {
        return (meets(earlier, endColumn) ? CUT : 0) | (meets(later, startColumn) ? OPENING : 0);
    }

    @Override
    @Nullable WindowSpan windowFrom(Timeline timeline, long rank) {
        Tree rows = timeline.rows();
        boolean opensFirst =
                rank == 0 && (timeline.carriedStart() != null || meets(rows.get(0), startColumn));
        long from = opensFirst ? 0 : rows.seamFrom(rank, OPENING);
        if (from == rows.size()) {
            return null;
        }
        long to = endOfStretch(timeline, from);
        boolean hasEnd = meets(rows.get(to - 1), endColumn);
        Moment end = timeline.timeAt(to - 1);
        return new WindowSpan(
                from,
                to,
                startAt(timeline, from),
                end,
                WindowCloseRule.ofCountOrEventWindow(hasEnd, end),
                hasEnd);
    }

    private static boolean meets(byte[] entry, int column) {
        return Entry.isTrue(Entry.value(entry, column));
    }
}
