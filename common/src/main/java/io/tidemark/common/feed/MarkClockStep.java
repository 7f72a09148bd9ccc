package io.tidemark.common.feed;

import io.tidemark.common.change.Clocks;
import io.tidemark.common.change.Early;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.Progress;
import io.tidemark.common.change.SnapshotPhase;
import io.tidemark.common.clock.ClockStep;
import io.tidemark.common.clock.StreamClock;
import io.tidemark.common.runtime.Initializer;
import io.tidemark.common.runtime.Step;
import java.util.List;

/**
 * Makes a stream's mark the clock of each stream that reads its result. The wall clock moves those
 * that follow it only while the result is quiet, since until then a backlog may be on its way.
 */
final class MarkClockStep extends Step<Event, Event> {
    /** Counted in ticks, which a task that is held up does not get. */
    private static final long LULL_TICKS = ClockStep.LULL.dividedBy(ClockStep.PROGRESS_PERIOD);

    private final List<StreamClock> readers;
    private transient long quietTicks;
    private transient long markMs;
    private transient Early early;
    private transient SnapshotPhase snapshot;

    MarkClockStep(List<StreamClock> readers) {
        this.readers = List.copyOf(readers);
    }

    @Initializer
    @Override
    public void open() {
        snapshot = SnapshotPhase.NONE;
        markMs = Clocks.UNSET;
        early = Early.NONE;
        if (readers.stream().anyMatch(StreamClock::followsWall)) {
            every(
                    ClockStep.PROGRESS_PERIOD,
                    () -> {
                        if (++quietTicks >= LULL_TICKS) {
                            announce();
                        }
                    });
        }
    }

    @Override
    protected void process(Event event) {
        if (event instanceof Progress mark) {
            // The time of a result at rest goes on, which is no sign of a backlog.
            if (mark.clocks().get(0) != markMs || mark.snapshot() != snapshot) {
                quietTicks = 0;
            }
            markMs = mark.clocks().get(0);
            early = mark.early();
            snapshot = mark.snapshot();
            announce();
        } else {
            quietTicks = 0;
            emit(event);
        }
    }

    private void announce() {
        Clocks clocks = Clocks.NONE;
        // While the mark is unset, a snapshot may be running, which the wall clock must not
        // overtake.
        for (int slot = 0; markMs != Clocks.UNSET && slot < readers.size(); slot++) {
            StreamClock reader = readers.get(slot);
            boolean byWall = reader.followsWall() && quietTicks >= LULL_TICKS;
            clocks = clocks.advance(slot, byWall ? Math.max(markMs, reader.wallMs()) : markMs);
        }
        emit(
                new Progress(
                        subtask(), 1, parallelism(), true, snapshot, clocks, false, earlyTimes()));
    }

    private Early earlyTimes() {
        Clocks clocks = Clocks.NONE;
        Clocks restTimes = Clocks.NONE;
        for (int slot = 0; slot < readers.size(); slot++) {
            clocks = clocks.advance(slot, early.clocks().get(0));
            if (readers.get(slot).showsAtRest()) {
                restTimes = restTimes.advance(slot, early.restTimes().get(0));
            }
        }
        return new Early(clocks, restTimes);
    }
}
