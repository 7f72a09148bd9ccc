package io.tidemark.window.engine;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.bytes.ByteReader;
import io.tidemark.common.bytes.ByteWriter;
import io.tidemark.common.bytes.Bytes;
import io.tidemark.common.change.Clocks;
import io.tidemark.common.syntax.StreamOptions.Trigger;
import io.tidemark.window.aggregate.Entry;
import io.tidemark.window.kind.Grid;
import io.tidemark.window.kind.TimeRange;
import io.tidemark.window.tree.Heap;
import io.tidemark.window.tree.Layout;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the windows of one stream equal to a batch query over the current rows.
 *
 * <p>Changes go to shards on the heap. {@link #show} sends what they and the mark did to the
 * results, and {@link #save} puts the shards in the store. So a shard costs one read and a few
 * writes for any number of changes in between. With 10-minute windows and the mark at 10:12, a late
 * row for 10:03 corrects the window from 10:00 at the next {@code show}. If it is then deleted and
 * was that window's only row, the window is withdrawn. Not thread-safe.
 */
public final class WindowEngine {
    private static final int SHARD_BYTES = 500;
    private static final int CHANGE_BYTES = 16;

    private final WindowSpec spec;
    private final ShardStore store;
    private final Heap heap;
    private final Tally tally;
    private final EarlyTime early;
    private final Shard.Context context;
    private final @Nullable Filler filler;
    private final Sequencer sequencer = new Sequencer();

    /** Whether a change can reach a final window, and so must meet its shard at its own mark. */
    private final boolean sequenced;

    private final Map<ShardId, Shard> shards = new HashMap<>();
    private final Deque<Shard> unsettled = new ArrayDeque<>();
    private final List<Shard> unsaved = new ArrayList<>();
    private long markMs = TimeRange.BEGINNING;
    private long horizonMs = TimeRange.BEGINNING;
    private long earlyMarkMs = TimeRange.BEGINNING;

    /** How often a shard was settled since the early time last showed more than the mark. */
    private long settledBehindMark;

    public WindowEngine(WindowSpec spec, Heap.Limits limits, ShardStore store, Results results) {
        this(spec, limits, store, results, new EarlyTime());
    }

    public WindowEngine(
            WindowSpec spec,
            Heap.Limits limits,
            ShardStore store,
            Results results,
            EarlyTime early) {
        this.early = early;
        this.spec = spec;
        this.store = store;
        this.heap = new Heap(limits);
        this.tally = new Tally(spec.kind().grid() == null);
        this.filler =
                spec.fill() == null
                        ? null
                        : new Filler(
                                requireNonNull(spec.kind().grid()),
                                spec.fill(),
                                store,
                                results,
                                limits);
        this.context =
                new Shard.Context(
                        spec,
                        store,
                        HeldRows.Layouts.of(spec, heap),
                        Layout.plain(heap),
                        filler == null ? results::change : filler,
                        tally,
                        early);
        this.sequenced = spec.kind().reachesFinalWindows();
    }

    /** Takes up what {@link #describe} wrote, in each engine that used to share the store. */
    public void restore(List<ByteReader> saved) {
        for (ByteReader in : saved) {
            markMs = Math.max(markMs, in.readLong());
            horizonMs = Math.max(horizonMs, in.readLong());
        }
        if (spec.kind().grid() == null) {
            store.listAlarms(id -> tally.countStart(new Shard(id, context).open(), 1));
            heap.released();
        }
        if (spec.kind().isDueByStart()) {
            // An edit of the options may have changed which windows are due.
            early.forgetShown();
        }
    }

    /** Makes the closed windows final, as when their rows have been dropped. */
    public void expireClosed() {
        if (markMs < TimeRange.NEVER) {
            horizonMs = Math.max(horizonMs, markMs);
        }
    }

    public Tally tally() {
        return tally;
    }

    /** Caches no more than this from now on, and half as much again of sorted rows. */
    public void fitInto(long heapBytes) {
        heap.fitInto(heapBytes);
    }

    /** Takes one row back and adds another, as one step. Neither may be expired. */
    public void apply(Bytes partition, RowChange change) {
        if (sequenced && spec.lateness().horizonOf(change.markMs()) > horizonMs) {
            sequencer.hold(partition, change);
        } else {
            applyNow(partition, change);
        }
    }

    private void applyNow(Bytes partition, RowChange change) {
        byte[] removed = change.removed();
        byte[] added = change.added();
        long removedMs = removed == null ? TimeRange.NEVER : Entry.timeMs(removed);
        long addedMs = added == null ? TimeRange.NEVER : Entry.timeMs(added);
        long earliestMs = Math.min(removedMs, addedMs);
        if (sequenced && mayBeInFinalWindow(earliestMs)) {
            Shard shard = shardAt(partition, earliestMs);
            // A change right on the horizon may itself have made a window final.
            if (shard.freedMs() < horizonMs || (earliestMs == horizonMs && shard.awaitsSettling)) {
                settle(shard, false);
            }
        }
        if (removed != null) {
            changing(shardAt(partition, removedMs)).remove(removed, removedMs, change.doubtful());
        }
        if (added != null) {
            changing(shardAt(partition, addedMs)).add(added, addedMs);
            early.noteRow(addedMs);
        }
        heap.buffer(CHANGE_BYTES);
        keepWithinHeap();
    }

    private boolean mayBeInFinalWindow(long timeMs) {
        Grid grid = spec.kind().grid();
        return timeMs <= horizonMs && (grid == null || grid.firstMs(timeMs) <= horizonMs);
    }

    /** Moves the mark. All changes that were judged by a lower one must have been applied. */
    public void advance(long newMarkMs) {
        sequencer.release(
                newMarkMs,
                held -> {
                    moveTo(held.change().markMs());
                    applyNow(held.partition(), held.change());
                });
        moveTo(newMarkMs);
    }

    private void moveTo(long newMarkMs) {
        // A mark from a topic may be any long, and sums with the highest would overflow.
        markMs = Math.max(markMs, Math.min(newMarkMs, TimeRange.NEVER));
        if (markMs < TimeRange.NEVER) {
            horizonMs = Math.max(horizonMs, spec.lateness().horizonOf(newMarkMs));
        }
    }

    /** Shows the windows that a mark would close, and leaves them open. */
    public void showEarly(long newMarkMs) {
        earlyMarkMs = Math.max(earlyMarkMs, Math.min(newMarkMs, TimeRange.NEVER));
        if (newMarkMs > markMs && hidesOpenWindows()) {
            early.advance(newMarkMs);
        }
    }

    /** Shows the windows whose time has passed at a wall-clock time, and leaves them open. */
    public void rest(long restMs) {
        if (hidesOpenWindows()) {
            early.rest(restMs, spec.kind());
        }
    }

    private boolean hidesOpenWindows() {
        return spec.lateness().options().trigger() != Trigger.AT_ONCE;
    }

    /** Closes every window, at the end of input. */
    public void closeAll() {
        releaseAll();
        markMs = TimeRange.NEVER;
    }

    /** Sends what has happened to the windows that the trigger shows. */
    public void show() {
        settleChanged();
        store.ringAlarms(
                markMs,
                id -> {
                    Shard shard = shard(id);
                    shard.alarmRang();
                    settle(shard, false);
                    keepWithinHeap();
                });
        if (early.timeMs() != TimeRange.BEGINNING) {
            showNewlyDue();
        }
        if (filler != null) {
            filler.flush(horizonMs);
        }
    }

    private void showNewlyDue() {
        Consumer<ShardId> settling =
                id -> {
                    settle(shard(id), false);
                    keepWithinHeap();
                };
        if (early.shownMs() == TimeRange.BEGINNING) {
            // Shards set no early alarms until a stream first needs them, as a busy one never does.
            List<ShardId> open = new ArrayList<>();
            store.listAlarms(open::add);
            open.forEach(settling);
            settledBehindMark = 0;
        }
        store.ringEarlyAlarms(spec.earlyRingMs(markMs, early.timeMs()), settling);
        early.allShown();
        retireEarlyTimeIfUnused();
    }

    /**
     * Spares a busy stream the second alarms. The next rest then visits every open shard, so this
     * waits until as much work has been done in vain.
     */
    private void retireEarlyTimeIfUnused() {
        if (early.timeMs() > markMs
                || spec.kind().isDueByStart()
                || spec.lateness().options().freesState()) {
            settledBehindMark = 0;
        } else if (settledBehindMark > tally.openWindows()) {
            early.retire();
        }
    }

    /**
     * Sends the open windows of a shard, whose {@code MAX_DELAY} is over. {@link #show} must
     * follow.
     */
    public void showDelayed(ShardId id) {
        settle(shard(id), true);
        keepWithinHeap();
    }

    /**
     * The start of the earliest open window, as of the last {@link #show}: no later result is for
     * an earlier time, but for corrections. {@link Clocks#UNSET} if that is not known or input has
     * ended.
     */
    public long resultMarkMs() {
        if (markMs == TimeRange.BEGINNING || markMs == TimeRange.NEVER) {
            return Clocks.UNSET;
        }
        return Math.min(resultMarkAt(markMs), tally.earliestOpenStartMs());
    }

    /**
     * The result's mark for readers that can be corrected. No open window of one partition holds it
     * back, since that may never close.
     */
    public long earlyResultMarkMs() {
        long highestMs = Math.max(markMs, earlyMarkMs);
        return highestMs == TimeRange.BEGINNING || highestMs == TimeRange.NEVER
                ? Clocks.UNSET
                : resultMarkAt(highestMs);
    }

    private long resultMarkAt(long timeMs) {
        Grid grid = spec.kind().grid();
        return grid == null ? timeMs : grid.startMs(grid.firstEndingAfter(timeMs));
    }

    /** Shows, and then brings the store up to date. */
    public void save() {
        releaseAll();
        show();
        saveShards();
    }

    /** What {@link #restore} needs beside the store. */
    public void describe(ByteWriter out) {
        out.writeLong(markMs).writeLong(horizonMs);
    }

    /** The mark comes ahead of each checkpoint, so this finds nothing unless a sender has none. */
    private void releaseAll() {
        sequencer.release(Long.MAX_VALUE, held -> applyNow(held.partition(), held.change()));
    }

    private Shard shardAt(Bytes partition, long timeMs) {
        return shard(new ShardId(partition, spec.kind().timelineOf(timeMs)));
    }

    private Shard shard(ShardId id) {
        Shard shard = shards.get(id);
        if (shard == null) {
            shard = new Shard(id, context);
            shards.put(id, shard);
            heap.hold(SHARD_BYTES + id.partition().array().length);
        }
        return shard;
    }

    private Shard changing(Shard shard) {
        if (!shard.awaitsSettling) {
            shard.awaitsSettling = true;
            unsettled.add(shard);
        }
        return shard;
    }

    private void settleChanged() {
        while (!unsettled.isEmpty()) {
            Shard shard = unsettled.remove();
            shard.awaitsSettling = false;
            settle(shard, false);
        }
    }

    private void settle(Shard shard, boolean delayIsOver) {
        shard.settle(markMs, horizonMs, delayIsOver);
        settledBehindMark++;
        if (!shard.awaitsSaving) {
            shard.awaitsSaving = true;
            unsaved.add(shard);
        }
    }

    private void saveShards() {
        for (Shard shard : unsaved) {
            shard.awaitsSaving = false;
            shard.save();
        }
        unsaved.clear();
        heap.saved();
    }

    private void keepWithinHeap() {
        if (heap.isFull()) {
            settleChanged();
            saveShards();
            if (heap.isMostlyHeld()) {
                shards.clear();
                heap.released();
            }
        }
    }
}
