package io.tidemark.window.kind;

import io.tidemark.window.aggregate.Entry;
import io.tidemark.window.aggregate.Moment;
import io.tidemark.window.tree.RangeHints;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Windows that overlap. They are ranges of one timeline, so a row is stored once for all of them.
 */
public record SlidingWindows(Grid grid) implements WindowKind {
    @Override
    public @Nullable WindowSpan near(Timeline timeline, long timeMs) {
        // A final window has lost rows that later ones do not need, and must not be cut again.
        return firstWithRows(
                timeline, grid.firstEndingAfter(Math.max(timeMs - 1, timeline.freedMs())));
    }

    @Override
    public @Nullable WindowSpan next(Timeline timeline, WindowSpan window) {
        return firstWithRows(timeline, grid.firstEndingAfter(window.end().ms()));
    }

    private @Nullable WindowSpan firstWithRows(Timeline timeline, long earliest) {
        long from = timeline.rankOf(grid.startMs(earliest));
        if (from == timeline.size()) {
            return null;
        }
        long window = Math.max(earliest, grid.firstEndingAfter(timeline.timeAt(from).ms()));
        long endMs = grid.endMs(window);
        return new WindowSpan(
                from,
                timeline.rankOf(endMs),
                Moment.of(grid.startMs(window)),
                Moment.of(endMs),
                WindowCloseRule.ofInterval(endMs),
                true);
    }

    @Override
    public List<TimeRange> affected(Timeline timeline, ChangedTimes changes) {
        List<TimeRange> ranges = new ArrayList<>();
        for (int i = 0; i < changes.size(); i++) {
            TimeRange ends =
                    new TimeRange(
                            grid.firstEndMs(changes.timeMs(i)), grid.lastEndMs(changes.timeMs(i)));
            if (ranges.isEmpty() || !ranges.get(ranges.size() - 1).equals(ends)) {
                ranges.add(ends);
            }
        }
        return ranges;
    }

    @Override
    public RangeHints bounds() {
        return (earlier, later) ->
                grid.lastStartingBy(Entry.timeMs(earlier))
                        < grid.lastStartingBy(Entry.timeMs(later));
    }

    @Override
    public boolean reachesFinalWindows() {
        return true;
    }

    /** Counts the empty ones between them too. */
    @Override
    public long countFrom(Timeline timeline, WindowSpan window) {
        return grid.lastStartingBy(timeline.timeAt(timeline.size() - 1).ms())
                - grid.lastStartingBy(window.start().ms())
                + 1;
    }
}
