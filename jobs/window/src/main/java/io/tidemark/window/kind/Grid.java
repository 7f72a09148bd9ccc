package io.tidemark.window.kind;

import io.tidemark.common.lateness.WindowEnds;
import io.tidemark.common.syntax.IntervalLength;
import java.time.ZoneId;
import java.time.ZoneOffset;

/** The windows of an {@code INTERVAL}, numbered in order. Each holds start ≤ time < end. */
public interface Grid extends WindowEnds {
    long startMs(long window);

    long endMs(long window);

    long lastStartingBy(long timeMs);

    long firstEndingAfter(long timeMs);

    /** Days, weeks and months are those of the zone. */
    static Grid of(IntervalLength size, IntervalLength offset, IntervalLength step, ZoneId zone) {
        boolean local =
                step.unit() == IntervalLength.Unit.DAY && !zone.normalized().equals(ZoneOffset.UTC);
        return local || step.months() > 0
                ? new CalendarGrid(size, offset, step, zone)
                : new FixedGrid(size.fixedMs(), offset.fixedMs(), step.fixedMs());
    }

    @Override
    default long firstEndMs(long timeMs) {
        return endMs(firstEndingAfter(timeMs));
    }

    @Override
    default long lastEndMs(long timeMs) {
        return endMs(lastStartingBy(timeMs));
    }
}
