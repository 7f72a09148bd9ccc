package io.tidemark.common.clock;

import io.tidemark.common.change.Clocks;
import io.tidemark.common.change.Early;
import io.tidemark.common.change.SnapshotPhase;
import org.jspecify.annotations.Nullable;

/** A lane that is being read. What it adds to {@link Lane} is not stored, so none starts idle. */
final class OpenLane {
    private final Lane lane;
    private final Pace pace = new Pace();
    private final DeferredStamps deferred;
    private Clocks earlyClocks = Clocks.NONE;
    private Clocks restTimes = Clocks.NONE;
    private long deliveries;
    private long reviewedDeliveries;
    private long deliveriesWhenDry;
    private Idleness.@Nullable Since dry;
    private boolean backlog = true;
    private boolean paused;
    private boolean behind = true;

    /** Where the other lanes stood when this one was last found idle. */
    private Clocks othersClocks = Clocks.NONE;

    OpenLane(Lane lane, int slots) {
        this.lane = lane;
        this.deferred = new DeferredStamps(slots);
    }

    DeferredStamps deferred() {
        return deferred;
    }

    Early early() {
        return new Early(earlyClocks.max(lane.clocks()), restTimes);
    }

    void advanceEarly(int slot, long timeMs) {
        earlyClocks = earlyClocks.advance(slot, timeMs);
    }

    /** The lane's writer may know of a time zone that the rows of its result do not show. */
    void restAt(int slot, long timeMs) {
        restTimes = restTimes.advance(slot, Math.max(timeMs, lane.writerRestMs()));
    }

    Lane lane() {
        return lane;
    }

    /** Counts a change or a mark. */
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
     * An idle lane's clock is moved up to the others', so nothing downstream has to know of
     * idleness, and the move is stored like any other. It moves to where they stood at the previous
     * report: what it was sent before they got there has since been shown to be read.
     */
    void foundDrained(Idleness idleness, Clocks others, long nowMs) {
        backlog = false;
        if (isDry()) {
            lane.advance(othersClocks);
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

    boolean isIdle(Idleness idleness, long nowMs) {
        return dry != null
                && isDry()
                && lane.phase() != SnapshotPhase.RUNNING
                && idleness.isIdle(dry, nowMs);
    }

    /** Lanes are paced by the first stream's clock alone, or two could wait for each other. */
    void notePace(long nowMs) {
        reviewedDeliveries = deliveries;
        pace.note(deliveries, lane.clocks().get(0), nowMs);
    }

    /** The time at which it asks other lanes to wait, which is none if waiting would not help. */
    long awaitedMs() {
        return backlog || pace.isReplaying() ? pace.clockMs() : Long.MAX_VALUE;
    }

    /** Pauses or resumes it, and says whether that is a change. */
    boolean keepPaceWith(long slowestMs) {
        boolean before = paused;
        paused = pace.isTooFarAheadOf(slowestMs);
        return paused != before;
    }

    boolean isPaused() {
        return paused;
    }
}
