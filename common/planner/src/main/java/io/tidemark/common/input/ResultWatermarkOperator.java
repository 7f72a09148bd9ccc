package io.tidemark.common.input;

import io.tidemark.common.change.Clocks;
import io.tidemark.common.change.EarlyFireTimes;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.SnapshotPhase;
import io.tidemark.common.change.WatermarkEvent;
import io.tidemark.common.eventtime.EventTimeOperator;
import io.tidemark.common.eventtime.StreamClock;
import io.tidemark.common.runtime.BaseOperator;
import io.tidemark.common.runtime.Initializer;
import java.util.List;

/**
 * Turns a stream's watermark into the clock of each stream that reads its result. A reader that
 * follows the wall clock does so only while the result is quiet, since otherwise a backlog may
 * still be on its way.
 */
final class ResultWatermarkOperator extends BaseOperator<Event, Event> {
    /** Quiet time is counted in timer ticks, so that a stalled task does not count as quiet. */
    private static final long LULL_TICKS =
            EventTimeOperator.LULL.dividedBy(EventTimeOperator.PROGRESS_PERIOD);

    private final List<StreamClock> readers;
    private final boolean rebuilt;
    private transient List<Long> wallAtStart;

    /** Whether the rebuilt stream has given all its results in this run. */
    private transient boolean caughtUp;

    private transient long quietTicks;
    private transient long watermarkMs;
    private transient EarlyFireTimes early;
    private transient SnapshotPhase snapshot;

    ResultWatermarkOperator(List<StreamClock> readers, boolean rebuilt) {
        this.rebuilt = rebuilt;
        this.readers = List.copyOf(readers);
    }

    @Initializer
    @Override
    public void open() {
        wallAtStart = readers.stream().map(StreamClock::wallMs).toList();
        snapshot = SnapshotPhase.NONE;
        watermarkMs = Clocks.UNSET;
        early = EarlyFireTimes.NONE;
        if (readers.stream().anyMatch(StreamClock::followsWall)) {
            every(
                    EventTimeOperator.PROGRESS_PERIOD,
                    () -> {
                        if (++quietTicks >= LULL_TICKS) {
                            emitWatermark();
                        }
                    });
        }
    }

    @Override
    protected void process(Event event) {
        if (event instanceof WatermarkEvent watermark) {
            // An idle writer keeps advancing its early-fire times, which is no sign of a backlog.
            if (watermark.clocks().get(0) != watermarkMs || watermark.snapshot() != snapshot) {
                quietTicks = 0;
            }
            caughtUp |=
                    rebuilt
                            && snapshot == SnapshotPhase.RUNNING
                            && watermark.snapshot() == SnapshotPhase.ENDED;
            watermarkMs = watermark.clocks().get(0);
            early = watermark.early();
            snapshot = watermark.snapshot();
            emitWatermark();
        } else {
            quietTicks = 0;
            emit(event);
        }
    }

    private void emitWatermark() {
        Clocks clocks = Clocks.NONE;
        // An unset watermark may mean a running snapshot, which the wall clock must not overtake.
        for (int slot = 0; watermarkMs != Clocks.UNSET && slot < readers.size(); slot++) {
            StreamClock reader = readers.get(slot);
            boolean byWall = reader.followsWall() && quietTicks >= LULL_TICKS;
            clocks =
                    clocks.advance(
                            slot, byWall ? Math.max(watermarkMs, reader.wallMs()) : watermarkMs);
            if (reader.followsWall() && caughtUp) {
                // The sink is about to delete each result that the wall clock does not close again.
                clocks = clocks.advance(slot, wallAtStart.get(slot));
            }
        }
        emit(
                new WatermarkEvent(
                        subtask(), 1, parallelism(), true, snapshot, clocks, false, earlyTimes()));
    }

    private EarlyFireTimes earlyTimes() {
        Clocks clocks = Clocks.NONE;
        Clocks restTimes = Clocks.NONE;
        for (int slot = 0; slot < readers.size(); slot++) {
            clocks = clocks.advance(slot, early.clocks().get(0));
            if (readers.get(slot).firesAtRest()) {
                restTimes = restTimes.advance(slot, early.restTimes().get(0));
            }
        }
        return new EarlyFireTimes(clocks, restTimes);
    }
}
