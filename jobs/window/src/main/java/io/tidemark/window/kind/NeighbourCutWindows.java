package io.tidemark.window.kind;

import io.tidemark.window.aggregate.Moment;
import io.tidemark.window.tree.BoundaryFinder;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The base of session, state and event windows, in which two neighbouring rows alone decide whether
 * a cut lies between them. The rows between two cuts are a <em>stretch</em>. A change alters only
 * the stretches beside it, and the tree finds their ends without reading their rows.
 */
abstract class NeighbourCutWindows implements WindowKind, BoundaryFinder {
    /** The seam between two stretches. */
    static final int CUT = 1;

    /** The first window that starts at a stretch's first row or later. */
    abstract @Nullable WindowSpan windowFrom(Timeline timeline, long rank);

    /** How long after its last row a window ends. */
    long trailMs() {
        return 0;
    }

    @Override
    public final BoundaryFinder seams() {
        return this;
    }

    @Override
    public final boolean isEndless() {
        return true;
    }

    @Override
    public final @Nullable WindowSpan near(Timeline timeline, long timeMs) {
        return timeline.size() == 0
                ? null
                : windowFrom(timeline, stretchBefore(timeline, timeMs - trailMs()));
    }

    @Override
    public final @Nullable WindowSpan next(Timeline timeline, WindowSpan window) {
        return window.to() == timeline.size() ? null : windowFrom(timeline, window.to());
    }

    @Override
    public final List<TimeRange> affected(Timeline timeline, ChangedTimes changes) {
        List<TimeRange> ranges = new ArrayList<>();
        long coveredMs = TimeRange.BEGINNING;
        for (int i = 0; i < changes.size(); i++) {
            long timeMs = changes.timeMs(i);
            if (timeMs >= coveredMs) {
                long from = stretchBefore(timeline, timeMs);
                long after = timeline.rankOf(timeMs + 1);
                coveredMs =
                        after == timeline.size()
                                ? TimeRange.NEVER
                                : timeline.timeAt(endOfStretch(timeline, after) - 1).ms();
                ranges.add(
                        new TimeRange(
                                from == 0 ? TimeRange.BEGINNING : timeline.timeAt(from).ms(),
                                coveredMs + trailMs()));
            }
        }
        return ranges;
    }

    /** Where the stretch begins that has the last row before a time. */
    private static long stretchBefore(Timeline timeline, long timeMs) {
        long rank = timeline.rankOf(timeMs);
        return rank == 0 ? 0 : timeline.rows().seamUpTo(rank - 1, CUT);
    }

    static long endOfStretch(Timeline timeline, long rank) {
        return timeline.rows().seamFrom(rank + 1, CUT);
    }

    static Moment startAt(Timeline timeline, long rank) {
        Moment carried = timeline.carriedStart();
        return rank == 0 && carried != null ? carried : timeline.timeAt(rank);
    }
}
