package io.tidemark.common.eventtime;

import io.tidemark.common.change.Clocks;
import io.tidemark.common.change.SnapshotPhase;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Decides when an input partition (a split) is idle, so that it stops holding back the watermark.
 *
 * <p>A partition is idle when it has nothing left to read, and the table's other partitions have
 * since gone on delivering for {@code tidemark.idle-timeout}. Its clock then follows theirs, until
 * it delivers again. With a timeout of one minute:
 *
 * <pre>
 * 10:00:00  B is read to its end at event time 100. A goes on delivering.
 * 10:00:59  A is at event time 159. The table's clock is still B's 100.
 * 10:01:00  B is idle. The table's clock moves up to A's, and windows close.
 * 10:02:00  B delivers a row of time 150. The row is late, and B holds the clock again.
 * </pre>
 *
 * <p>A partition is never idle while it has unread data, an open transaction or a running snapshot,
 * and none is idle right after a restore. A row that is stamped too far in the future to move the
 * clock does not count as a delivery.
 *
 * <p>If the whole table falls silent for longer than the timeout, its writer may be down and bring
 * the partitions back one by one, so the timeout starts again when the table resumes. A table whose
 * rows are always rarer than the timeout would then wait for ever, so a partition that misses three
 * such resumptions is idle too.
 */
final class PartitionIdleness {
    private static final int MISSED_RESUMPTIONS = 3;

    /** When a partition was first found drained, and how often the table had resumed by then. */
    private record Drained(long timeMs, long resumptions) {}

    private final long timeoutMs;
    private long resumptions;
    private long resumedMs;
    private long deliveredMs;

    PartitionIdleness(Duration timeout) {
        this.timeoutMs = timeout.toMillis();
    }

    /** Notes that some partition of the table, in any subtask, has just delivered. */
    void tableDelivered(long nowMs) {
        if (isTableSilent(nowMs)) {
            resumptions++;
            resumedMs = nowMs;
        }
        deliveredMs = nowMs;
    }

    private boolean isTableSilent(long nowMs) {
        return resumptions == 0 || nowMs - deliveredMs > timeoutMs;
    }

    /** The idleness of one partition. */
    final class Tracker {
        private final SplitClock clock;
        private long deliveries;
        private long deliveriesAtReview;
        private long deliveriesWhenDrained;
        private @Nullable Drained drained;

        /** Where the active partitions stood when this one was last found idle. */
        private Clocks othersClocks = Clocks.NONE;

        Tracker(SplitClock clock) {
            this.clock = clock;
        }

        boolean isIdle(long nowMs) {
            if (drained == null || !isDrained() || clock.phase() == SnapshotPhase.RUNNING) {
                return false;
            }
            long othersDeliveredForMs = deliveredMs - Math.max(resumedMs, drained.timeMs());
            return (!isTableSilent(nowMs) && othersDeliveredForMs >= timeoutMs)
                    || resumptions - drained.resumptions() >= MISSED_RESUMPTIONS;
        }

        /** Whether the reader last reported nothing unread, and has delivered nothing since. */
        boolean isDrained() {
            return drained != null && deliveries == deliveriesWhenDrained;
        }

        /**
         * Takes the reader's report that nothing is unread, and moves an idle partition's clock. So
         * nothing downstream has to know of idleness, and the move is checkpointed like any other.
         * The clock moves to where the others stood at the previous report, because only this
         * report proves that all rows written before then have been read.
         */
        void foundDrained(Clocks activeClocks, long nowMs) {
            if (isDrained()) {
                clock.advance(othersClocks);
            } else if (deliveries == deliveriesAtReview) {
                // Before a review, its own last rows could count as a resumption that it missed.
                drained = new Drained(nowMs, resumptions);
                deliveriesWhenDrained = deliveries;
            }
            othersClocks = isIdle(nowMs) ? activeClocks : Clocks.NONE;
        }

        /** For when there is, or soon will be, something to read. */
        void restartTimeout() {
            drained = null;
        }

        /** Counts a change or a watermark. */
        void delivered() {
            deliveries++;
        }

        /** Keeps the last delivery, a row from the future, from ending the partition's silence. */
        void ignoreLastDelivery() {
            deliveriesWhenDrained++;
        }

        /** Notes that the deliveries so far have been added to the table's total. */
        void reviewed() {
            deliveriesAtReview = deliveries;
        }

        long deliveries() {
            return deliveries;
        }
    }
}
