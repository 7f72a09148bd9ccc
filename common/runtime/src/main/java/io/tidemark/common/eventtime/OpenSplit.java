package io.tidemark.common.eventtime;

import io.tidemark.common.change.Clocks;
import io.tidemark.common.change.EarlyFireTimes;

/** A split that is being read: its checkpointed {@link SplitClock}, and what a restore forgets. */
final class OpenSplit {
    private final SplitClock clock;
    private final PartitionIdleness.Tracker idleness;
    private final SplitDrift drift = new SplitDrift();
    private final DeferredTimestamps deferred;
    private Clocks earlyClocks = Clocks.NONE;
    private Clocks restTimes = Clocks.NONE;
    private boolean backlog = true;
    private boolean paused;
    private boolean unmarkedRows;
    private long watermarkAwaitedMs = Long.MAX_VALUE;
    private boolean behind = true;

    OpenSplit(SplitClock clock, int slots, PartitionIdleness table) {
        this.clock = clock;
        this.idleness = table.new Tracker(clock);
        this.deferred = new DeferredTimestamps(slots);
    }

    PartitionIdleness.Tracker idleness() {
        return idleness;
    }

    DeferredTimestamps deferred() {
        return deferred;
    }

    EarlyFireTimes early() {
        return new EarlyFireTimes(earlyClocks.max(clock.clocks()), restTimes);
    }

    void advanceEarly(int slot, long timeMs) {
        earlyClocks = earlyClocks.advance(slot, timeMs);
    }

    /** The split's writer may know of a time zone that the rows of its result do not show. */
    void restAt(int slot, long timeMs) {
        restTimes = restTimes.advance(slot, Math.max(timeMs, clock.writerRestMs()));
    }

    SplitClock clock() {
        return clock;
    }

    void foundUnread(boolean much) {
        backlog = much;
        idleness.restartTimeout();
    }

    void foundDrained(Clocks activeClocks, long nowMs) {
        backlog = false;
        idleness.foundDrained(activeClocks, nowMs);
    }

    /** Whether its newest rows are of a writer that publishes no watermarks. */
    boolean isUnmarked() {
        return unmarkedRows && !clock.followsWatermarks();
    }

    /** Says whether the rows that follow lack the header of a writer of watermarks. */
    void expectUnmarkedRows(boolean unmarked) {
        unmarkedRows = unmarked;
        if (!unmarked) {
            watermarkAwaitedMs = Long.MAX_VALUE;
        }
    }

    /** Takes a row's time, and returns whether it is ahead of the clock. */
    boolean observe(int slot, long timeMs) {
        if (unmarkedRows && clock.followsWatermarks()) {
            clock.holdBack(slot, timeMs);
        }
        return clock.observe(slot, timeMs);
    }

    /** A stray row must not move the clock, so a new writer is believed only after a while. */
    void reviewWriter(long nowMs, long timeoutMs) {
        if (clock.awaitsWatermark()) {
            watermarkAwaitedMs = Math.min(watermarkAwaitedMs, nowMs);
            if (nowMs - watermarkAwaitedMs >= timeoutMs) {
                unmarkedRows = true;
                clock.stopFollowingWatermarks();
            }
        }
    }

    void caughtUp() {
        behind = false;
    }

    /** Whether the reader has yet to reach the split's end for the first time. */
    boolean isBehind() {
        return behind;
    }

    /**
     * Drift is measured by the first stream's clock alone, or two splits could wait for each other.
     */
    void noteDrift(long nowMs) {
        drift.note(idleness.deliveries(), clock.clocks().get(0), nowMs);
    }

    /** The event time that other splits should wait for; the maximum if waiting would not help. */
    long awaitedMs() {
        return backlog || drift.isReplaying() ? drift.clockMs() : Long.MAX_VALUE;
    }

    /** Decides whether the split must pause, and returns whether that decision has changed. */
    boolean limitDriftFrom(long slowestMs) {
        boolean before = paused;
        paused = drift.isTooFarAheadOf(slowestMs);
        return paused != before;
    }

    boolean isPaused() {
        return paused;
    }
}
