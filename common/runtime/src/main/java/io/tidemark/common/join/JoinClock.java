package io.tidemark.common.join;

import io.tidemark.common.change.Clocks;
import io.tidemark.common.change.EarlyFireTimes;
import io.tidemark.common.change.SnapshotPhase;
import io.tidemark.common.change.WatermarkEvent;
import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.eventtime.WatermarkValve;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The watermark of a join's result. The clocks are those of the input that has the event time. They
 * wait for the other input, so that a row is not late only because its match was read after it.
 *
 * <p>They pass at a checkpoint's barrier, which has come by both ways. Changes that one follower
 * has read before it, such as an order and its items, have then met. If the other input is a topic,
 * they also wait until that has been read up to the moment at which they came.
 */
final class JoinClock {
    /**
     * What one input has said. It is stored, since an input that has ended says nothing after a
     * restore.
     */
    private static final class Input {
        final WatermarkValve valve = new WatermarkValve();
        SnapshotPhase storedPhase = SnapshotPhase.NONE;
        long storedReadMs = Clocks.UNSET;

        SnapshotPhase phase() {
            return valve.snapshot() == SnapshotPhase.NONE ? storedPhase : valve.snapshot();
        }

        /** See {@link ReadProgressOperator}. */
        long readMs() {
            return Math.max(valve.clocks().get(0), storedReadMs);
        }
    }

    private final Input left = new Input();
    private final Input right = new Input();

    /** Null if the event time comes from neither input, but from one of a later join. */
    private final @Nullable Input timed;

    private final boolean readsAgain;

    private Clocks passed = Clocks.NONE;
    private Clocks waiting = Clocks.NONE;
    private long waitingSinceMs = Clocks.UNSET;

    /**
     * With {@code readsAgain}, both inputs give all their rows as a snapshot, and a sink awaits its
     * end.
     */
    JoinClock(JoinSpec spec, boolean readsAgain) {
        this.timed = spec.left().hasClock() ? left : spec.right().hasClock() ? right : null;
        this.readsAgain = readsAgain;
    }

    void accept(JoinSpec.Side side, WatermarkEvent watermark) {
        (side == JoinSpec.Side.LEFT ? left : right).valve.accept(watermark);
    }

    SnapshotPhase phase() {
        SnapshotPhase both = left.phase().and(right.phase());
        return readsAgain && both == SnapshotPhase.ENDED && left.phase() != right.phase()
                ? SnapshotPhase.RUNNING
                : both;
    }

    /** Whether a checkpoint could let a clock pass. */
    boolean awaitsBarrier() {
        return timed != null
                && otherReadMs() != Clocks.UNSET
                && !passed.equals(passed.max(timed.valve.clocks()));
    }

    /** Called at a barrier. */
    void align(long nowMs) {
        if (timed == null || otherReadMs() == Clocks.UNSET) {
            return;
        }
        if (otherReadMs() >= waitingSinceMs) {
            passed =
                    passed.max(
                            otherReadMs() == ReadProgressOperator.ALL_READ
                                    ? timed.valve.clocks()
                                    : waiting);
            waiting = timed.valve.clocks();
            waitingSinceMs = nowMs;
        }
    }

    /** Called when all rows of both inputs have come. */
    void catchUp() {
        passed = timed == null ? passed : passed.max(timed.valve.clocks());
    }

    private long otherReadMs() {
        return (left.equals(timed) ? right : left).readMs();
    }

    /** With {@code complete}, all rows of both inputs have come. */
    WatermarkEvent watermark(int subtask, int parallelism, boolean complete) {
        Clocks clocks =
                timed == null
                        ? Clocks.NONE.advance(0, Math.min(left.readMs(), right.readMs()))
                        : passed;
        // A window that fires early is corrected like any other, so these times need no barrier.
        EarlyFireTimes early =
                timed != null && (complete || otherReadMs() != Clocks.UNSET)
                        ? timed.valve.early()
                        : EarlyFireTimes.NONE;
        return new WatermarkEvent(subtask, 1, parallelism, true, phase(), clocks, false, early);
    }

    void write(ByteWriter out) {
        for (Input input : List.of(left, right)) {
            out.writeText(input.phase().name())
                    .writeLong(input.equals(timed) ? Clocks.UNSET : input.readMs());
        }
    }

    /** At a barrier all subtasks have heard the same, so any one's state will do. */
    void restore(ByteReader in) {
        for (Input input : List.of(left, right)) {
            input.storedPhase = SnapshotPhase.valueOf(in.readText());
            input.storedReadMs = in.readLong();
        }
    }
}
