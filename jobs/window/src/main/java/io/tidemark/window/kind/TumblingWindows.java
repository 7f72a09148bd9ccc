package io.tidemark.window.kind;

import io.tidemark.window.aggregate.Moment;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Windows side by side. Each is a timeline of its own, so a row costs the same in any history. */
public record TumblingWindows(Grid grid) implements WindowKind {
    @Override
    public long timelineOf(long timeMs) {
        return grid.lastStartingBy(timeMs);
    }

    @Override
    public boolean isOneWindowEach() {
        return true;
    }

    @Override
    public @Nullable WindowSpan near(Timeline timeline, long timeMs) {
        long endMs = grid.endMs(timeline.number());
        return timeline.size() == 0
                ? null
                : new WindowSpan(
                        0,
                        timeline.size(),
                        Moment.of(grid.startMs(timeline.number())),
                        Moment.of(endMs),
                        WindowCloseRule.ofInterval(endMs),
                        true);
    }

    @Override
    public @Nullable WindowSpan next(Timeline timeline, WindowSpan window) {
        return null;
    }

    @Override
    public List<TimeRange> affected(Timeline timeline, ChangedTimes changes) {
        return List.of(TimeRange.ALL);
    }
}
