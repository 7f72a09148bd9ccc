package io.tidemark.common.eventtime;

import io.tidemark.common.change.Clocks;
import io.tidemark.common.change.EarlyFireTimes;
import io.tidemark.common.change.SnapshotPhase;
import org.jspecify.annotations.Nullable;

/**
 * A split that is being read. What it adds to {@link SplitClock} is not stored, so none starts
 * idle.
 */
final class OpenSplit {
    private final SplitClock split;
    private final SplitDrift drift = new SplitDrift();
    private final DeferredTimestamps deferred;
    private Clocks earlyClocks = Clocks.NONE;
    private Clocks restTimes = Clocks.NONE;
    private long deliveries;
    private long reviewedDeliveries;
    private long deliveriesWhenDry;
    private SplitIdleness.@Nullable Since dry;
    private boolean backlog = true;
    private boolean paused;
    private boolean behind = true;

    /** Where the other splits stood when this one was last found idle. */
    private Clocks othersClocks = Clocks.NONE;

    OpenSplit(SplitClock split, int slots) {
        this.split = split;
        this.deferred = new DeferredTimestamps(slots);
    }

    DeferredTimestamps deferred() {
        return deferred;
    }

    EarlyFireTimes early() {
        return new EarlyFireTimes(earlyClocks.max(split.clocks()), restTimes);
    }

    void advanceEarly(int slot, long timeMs) {
        earlyClocks = earlyClocks.advance(slot, timeMs);
    }

    /** The split's writer may know of a time zone that the rows of its result do not show. */
    void restAt(int slot, long timeMs) {
        restTimes = restTimes.advance(slot, Math.max(timeMs, split.writerRestMs()));
    }

    SplitClock split() {
        return split;
    }

    /** Counts a change or a watermark. */
    void delivered() {
        deliveries++;
    }

    /** Takes the last delivery back as far as idleness goes, since it could not move the clock. */
    void deliveredInVain() {
        deliveriesWhenDry++;
    }

    long deliveries() {
        return deliveries;
    }

    void foundUnread(boolean much) {
        backlog = much;
        restartWait();
    }

    void caughtUp() {
        behind = false;
    }

    /** Whether it has yet to catch up for the first time. */
    boolean isBehind() {
        return behind;
    }

    void restartWait() {
        dry = null;
    }

    /**
     * An idle split's clock is moved up to the others', so nothing downstream has to know of
     * idleness, and the move is stored like any other. It moves to where they stood at the previous
     * report: what it was sent before they got there has since been shown to be read.
     */
    void foundDrained(SplitIdleness idleness, Clocks others, long nowMs) {
        backlog = false;
        if (isDry()) {
            split.advance(othersClocks);
        } else if (deliveries == reviewedDeliveries) {
            // Not sooner, or its own last rows could count as a return of the table that it missed.
            dry = idleness.since(nowMs);
            deliveriesWhenDry = deliveries;
        }
        othersClocks = isIdle(idleness, nowMs) ? others : Clocks.NONE;
    }

    /** Whether it was drained at the last report, and has delivered nothing since. */
    boolean isDry() {
        return dry != null && deliveries == deliveriesWhenDry;
    }

    boolean isIdle(SplitIdleness idleness, long nowMs) {
        return dry != null
                && isDry()
                && split.phase() != SnapshotPhase.RUNNING
                && idleness.isIdle(dry, nowMs);
    }

    /** Splits are paced by the first stream's clock alone, or two could wait for each other. */
    void noteDrift(long nowMs) {
        reviewedDeliveries = deliveries;
        drift.note(deliveries, split.clocks().get(0), nowMs);
    }

    /** The time at which it asks other splits to wait, which is none if waiting would not help. */
    long awaitedMs() {
        return backlog || drift.isReplaying() ? drift.clockMs() : Long.MAX_VALUE;
    }

    /** Pauses or resumes it, and says whether that is a change. */
    boolean limitDriftFrom(long slowestMs) {
        boolean before = paused;
        paused = drift.isTooFarAheadOf(slowestMs);
        return paused != before;
    }

    boolean isPaused() {
        return paused;
    }
}
