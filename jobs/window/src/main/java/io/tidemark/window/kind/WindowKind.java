package io.tidemark.window.kind;

import io.tidemark.common.lateness.WindowEnds;
import io.tidemark.window.tree.BoundaryFinder;
import io.tidemark.window.tree.RangeHints;
import java.io.Serializable;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a timeline into windows. A kind has no state: windows follow from which rows exist, never
 * from their arrival order. Along a timeline, starts, ends and closing times never decrease.
 */
public interface WindowKind extends Serializable {
    /**
     * The metric of open windows walks them at each change, so it stops at this many for a
     * timeline.
     */
    int MOST_COUNTED = 32;

    /**
     * Where to start a search: a window whose predecessors all end before this time and are closed
     * by it. The later the better, since the caller walks on from there.
     */
    @Nullable WindowSpan near(Timeline timeline, long timeMs);

    @Nullable WindowSpan next(Timeline timeline, WindowSpan window);

    /**
     * Time ranges that cover every window that the changes created, altered or removed: its end,
     * and its start too unless this kind has a {@link #grid}.
     */
    List<TimeRange> affected(Timeline timeline, ChangedTimes changes);

    /** Where the windows lie, if the clock alone decides that. */
    default @Nullable Grid grid() {
        return null;
    }

    default WindowEnds windowEnds() {
        return Objects.requireNonNullElse(grid(), WindowEnds.BY_OWN_TIME);
    }

    /**
     * Whether a table at rest emits a window as soon as its start has passed. That is for kinds
     * whose last window never closes, and must not be retracted again as it grows.
     */
    default boolean isDueByStart() {
        return false;
    }

    /** The time by which every window of a row, and of all earlier rows, is due. */
    default long allDueMs(long timeMs) {
        return windowEnds().lastEndMs(timeMs);
    }

    /** Rows with different numbers never share a window, and can be stored apart. */
    default long timelineOf(long timeMs) {
        return 0;
    }

    /**
     * Whether each timeline is one window, so that the ranks and times of its rows do not matter.
     */
    default boolean isOneWindowEach() {
        return false;
    }

    default @Nullable BoundaryFinder seams() {
        return null;
    }

    default RangeHints bounds() {
        return RangeHints.UNKNOWN;
    }

    /** Whether a change that is not expired could still alter a window that is final. */
    default boolean reachesFinalWindows() {
        return false;
    }

    /**
     * Whether a window can go on for ever, and needs of its old rows no more than their summary.
     */
    default boolean isEndless() {
        return false;
    }

    /** How many windows there are from one on. */
    default long countFrom(Timeline timeline, WindowSpan window) {
        int count = 0;
        for (WindowSpan at = window; at != null && count < MOST_COUNTED; at = next(timeline, at)) {
            count++;
        }
        return count;
    }
}
