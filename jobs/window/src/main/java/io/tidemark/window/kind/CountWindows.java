package io.tidemark.window.kind;

import io.tidemark.window.aggregate.Moment;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Windows of a number of rows, starting at every {@code step}-th row. A late row shifts all later
 * windows of its partition. A row that is replaced, or moved, alters only those up to its new
 * place.
 */
public record CountWindows(int rows, int step) implements WindowKind {
    @Override
    public @Nullable WindowSpan near(Timeline timeline, long timeMs) {
        long pastFirstWindow = Math.max(timeline.rankOf(timeMs) - rows, 0);
        return windowAt(timeline, pastFirstWindow / step * step);
    }

    @Override
    public @Nullable WindowSpan next(Timeline timeline, WindowSpan window) {
        return windowAt(timeline, window.from() + step);
    }

    private @Nullable WindowSpan windowAt(Timeline timeline, long from) {
        if (from >= timeline.size()) {
            return null;
        }
        long to = Math.min(from + rows, timeline.size());
        Moment end = timeline.timeAt(to - 1);
        return new WindowSpan(
                from,
                to,
                timeline.timeAt(from),
                end,
                WindowCloseRule.ofCountOrEventWindow(to - from == rows, end),
                true);
    }

    @Override
    public List<TimeRange> affected(Timeline timeline, ChangedTimes changes) {
        List<TimeRange> ranges = new ArrayList<>();
        int i = 0;
        while (i < changes.size()) {
            long first = timeline.rankOf(changes.timeMs(i)) - rows;
            long shift = 0;
            do {
                shift += changes.wasAdded(i++) ? 1 : -1;
            } while (i < changes.size() && shift % step != 0);
            long last = timeline.rankOf(changes.timeMs(i - 1) + 1) + rows;
            boolean toTheEnd = shift % step != 0 || last >= timeline.size();
            ranges.add(
                    new TimeRange(
                            first < 0 ? TimeRange.BEGINNING : timeline.timeAt(first).ms(),
                            toTheEnd ? TimeRange.NEVER : timeline.timeAt(last).ms()));
            if (toTheEnd) {
                break;
            }
        }
        return ranges;
    }

    @Override
    public boolean isDueByStart() {
        return true;
    }

    @Override
    public long countFrom(Timeline timeline, WindowSpan window) {
        return (timeline.size() - window.from() + step - 1) / step;
    }
}
