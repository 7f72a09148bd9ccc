package io.tidemark.window.engine;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.change.Clocks;
import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.codec.Bytes;
import io.tidemark.common.syntax.StreamOptions.Trigger;
import io.tidemark.window.aggregate.Entry;
import io.tidemark.window.kind.Grid;
import io.tidemark.window.kind.TimeRange;
import io.tidemark.window.tree.HeapBudget;
import io.tidemark.window.tree.TreeLayout;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the windows of one stream equal to a batch query over the current rows. Not thread-safe.
 *
 * <p>With 10-minute windows and the watermark at 10:12, a late row for 10:03 corrects the window
 * from 10:00 at the next {@link #emit}. If it is then deleted and was that window's only row, the
 * window is retracted.
 *
 * <p>Changes go to {@link WindowShard}s on the heap, and {@link #save} writes those to the store.
 * So a shard costs one read and a few writes for any number of changes in between.
 */
public final class WindowEngine {
    private static final int SHARD_BYTES = 500;
    private static final int CHANGE_BYTES = 16;

    /** So many windows fire at once while it catches up. The rest follow by {@link #step}. */
    private static final long BURST = 20_000;

    private static final long STEP = 16;

    /**
     * So many shards are saved and let go together while changes are queued, so that they die
     * young.
     */
    private static final int QUEUED_SHARDS = 1_024;

    private final WindowSpec spec;
    private final ShardStore store;
    private final HeapBudget heap;
    private final EngineSize size;
    private final EarlyFiring early;
    private final WindowShard.Context context;
    private final @Nullable GapFiller filler;
    private final ShardQueue queue = new ShardQueue();
    private final ChangeSequencer sequencer = new ChangeSequencer();

    /** Whether a change can reach a final window, and so must go through the sequencer. */
    private final boolean sequenced;

    private final Map<ShardId, WindowShard> shards = new HashMap<>();
    private final Deque<WindowShard> unfired = new ArrayDeque<>();
    private final List<WindowShard> unsaved = new ArrayList<>();
    private long watermarkMs = TimeRange.BEGINNING;
    private long horizonMs = TimeRange.BEGINNING;
    private long earlyWatermarkMs = TimeRange.BEGINNING;

    /** How many shards have fired since the early time was last ahead of the watermark. */
    private long firingsBehindWatermark;

    /** Until the first watermark after a start has had its effect, which may be every result. */
    private boolean catchingUp = true;

    private boolean behind = true;
    private long firingsLeft = BURST;
    private long emitted;

    /** No window before this waits to be fired. */
    private long firedHorizonMs = TimeRange.BEGINNING;

    /** The open shards that have yet to get their first early timer, if those are being set. */
    private @Nullable Deque<ShardId> unvisited;

    public WindowEngine(
            WindowSpec spec, HeapBudget.Limits limits, ShardStore store, ResultCollector results) {
        this(spec, limits, store, results, new EarlyFiring());
    }

    public WindowEngine(
            WindowSpec spec,
            HeapBudget.Limits limits,
            ShardStore store,
            ResultCollector results,
            EarlyFiring early) {
        this.early = early;
        this.spec = spec;
        this.store = store;
        this.heap = new HeapBudget(limits);
        this.size = new EngineSize(spec.kind().grid() == null);
        this.filler =
                spec.fill() == null
                        ? null
                        : new GapFiller(
                                requireNonNull(spec.kind().grid()),
                                spec.fill(),
                                store,
                                results,
                                limits);
        this.context =
                new WindowShard.Context(
                        spec,
                        store,
                        ShardRows.Layouts.of(spec, heap),
                        TreeLayout.plain(heap),
                        counting(filler == null ? results::change : filler),
                        results::finalBefore,
                        size,
                        early);
        this.sequenced = spec.kind().reachesFinalWindows();
    }

    private WindowChanges counting(WindowChanges changes) {
        return (partition, before, after) -> {
            emitted++;
            changes.change(partition, before, after);
        };
    }

    /** Merges what {@link #writeTimes} wrote in each subtask. */
    public void restore(List<ByteReader> saved) {
        for (ByteReader in : saved) {
            watermarkMs = Math.max(watermarkMs, in.readLong());
            horizonMs = Math.max(horizonMs, in.readLong());
        }
        if (spec.kind().grid() == null) {
            store.listTimers(id -> size.countStart(new WindowShard(id, context).open(), 1));
            heap.released();
        }
    }

    /** Makes the closed windows final, as when their rows have been dropped. */
    public void expireClosed() {
        if (watermarkMs < TimeRange.NEVER) {
            horizonMs = Math.max(horizonMs, watermarkMs);
        }
    }

    /** The time before which every row has expired, in all its windows. */
    public long expiredBeforeMs() {
        Grid grid = spec.kind().grid();
        return grid == null || horizonMs == TimeRange.BEGINNING
                ? horizonMs
                : grid.startMs(grid.firstEndingAfter(horizonMs));
    }

    public EngineSize size() {
        return size;
    }

    /** Limits the cache to this size, plus half as much for sorted rows. */
    public void fitInto(long heapBytes) {
        heap.fitInto(heapBytes);
    }

    /** Removes one row and adds another, atomically. Neither may be expired. */
    public void apply(Bytes partition, RowChange change) {
        if (sequenced && spec.lateness().horizonOf(change.watermarkMs()) > horizonMs) {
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
            WindowShard shard = shardAt(partition, earliestMs);
            // A change right on the horizon may itself have made a window final.
            if (shard.freedMs() < horizonMs || (earliestMs == horizonMs && shard.awaitsFiring)) {
                fire(shard, false);
            }
        }
        if (removed != null) {
            take(
                    new ShardQueue.Queued(
                            idAt(partition, removedMs),
                            removed,
                            removedMs,
                            false,
                            change.doubtful()));
        }
        if (added != null) {
            take(new ShardQueue.Queued(idAt(partition, addedMs), added, addedMs, true, false));
            early.noteRow(addedMs);
        }
        if (queue.bytes() > heap.roomBytes() / 8) {
            fireChanged();
        }
        keepWithinHeap();
    }

    private void take(ShardQueue.Queued change) {
        if (queue.isOn()) {
            queue.add(change);
        } else {
            queue.noteCachedChange();
            change(change);
        }
    }

    private void change(ShardQueue.Queued change) {
        WindowShard shard = changing(shard(change.shard()));
        if (change.added()) {
            shard.add(change.entry(), change.timeMs());
        } else {
            shard.remove(change.entry(), change.timeMs(), change.doubtful());
        }
        heap.buffer(CHANGE_BYTES);
    }

    private void applyQueued() {
        queue.drain(
                change -> {
                    // Between two shards, so that both halves of an update are emitted as one.
                    if ((shards.size() >= QUEUED_SHARDS || heap.isFull())
                            && !shards.containsKey(change.shard())) {
                        fireCached();
                        saveShards();
                        dropShards();
                    }
                    change(change);
                });
    }

    private boolean mayBeInFinalWindow(long timeMs) {
        Grid grid = spec.kind().grid();
        return timeMs <= horizonMs && (grid == null || grid.firstEndMs(timeMs) <= horizonMs);
    }

    /** Moves the watermark. All changes that carry a lower one must have been applied. */
    public void advance(long newWatermarkMs) {
        if (catchingUp && filler != null && newWatermarkMs > watermarkMs) {
            // Then all windows come by timer, in order, and none is taken for a gap meanwhile.
            fireChanged();
        }
        sequencer.release(
                newWatermarkMs,
                held -> {
                    moveTo(held.change().watermarkMs());
                    applyNow(held.partition(), held.change());
                });
        moveTo(newWatermarkMs);
    }

    private void moveTo(long newWatermarkMs) {
        // A watermark from a topic may be any long, and sums with the highest would overflow.
        watermarkMs = Math.max(watermarkMs, Math.min(newWatermarkMs, TimeRange.NEVER));
        if (watermarkMs < TimeRange.NEVER) {
            horizonMs = Math.max(horizonMs, spec.lateness().horizonOf(newWatermarkMs));
        }
    }

    /** Makes the windows due that this watermark would close, but leaves them open. */
    public void emitEarly(long newWatermarkMs) {
        earlyWatermarkMs = Math.max(earlyWatermarkMs, Math.min(newWatermarkMs, TimeRange.NEVER));
        if (newWatermarkMs > watermarkMs && withholdsOpenWindows()) {
            early.advance(newWatermarkMs);
        }
    }

    /** For a table at rest: makes the windows due whose time has passed, but leaves them open. */
    public void rest(long restMs) {
        if (withholdsOpenWindows()) {
            early.rest(restMs, spec.kind());
        }
    }

    private boolean withholdsOpenWindows() {
        return spec.lateness().options().trigger() != Trigger.AT_ONCE;
    }

    /** Closes every window, at the end of input. */
    public void closeAll() {
        releaseAll();
        watermarkMs = TimeRange.NEVER;
    }

    /** Emits the windows that are newly due, and the corrections of those already emitted. */
    public void emit() {
        fireChanged();
        fireDue(!catchingUp ? Long.MAX_VALUE : mustPause() ? STEP : BURST);
    }

    /** Whether windows may be due that it has not emitted. Then its watermarks must wait. */
    public boolean isBehind() {
        return behind;
    }

    /** Emits some more of those. */
    public void step() {
        if (behind) {
            fireDue(STEP);
        }
    }

    private void fireDue(long firings) {
        if (queue.isOn()) {
            fireChanged();
        }
        size.closeUntimed(watermarkMs);
        firingsLeft = firings;
        store.fireTimers(
                watermarkMs,
                id -> {
                    WindowShard shard = shard(id);
                    shard.timerFired();
                    fireInTurn(shard);
                },
                this::mustPause);
        if (early.timeMs() != TimeRange.BEGINNING && !mustPause()) {
            emitNewlyDue();
        }
        behind = mustPause();
        if (!behind) {
            firedHorizonMs = horizonMs;
            catchingUp &= watermarkMs == TimeRange.BEGINNING;
        }
        if (filler != null) {
            filler.flush(firedHorizonMs);
        }
    }

    private void fireInTurn(WindowShard shard) {
        long before = emitted;
        fire(shard, false);
        firingsLeft -= Math.max(emitted - before, 1);
        keepWithinHeap();
    }

    private boolean mustPause() {
        return firingsLeft <= 0;
    }

    private void emitNewlyDue() {
        if (early.emittedMs() == TimeRange.BEGINNING && unvisited == null) {
            // Shards set no early timers until a stream first needs them, as a busy one never does.
            unvisited = new ArrayDeque<>();
            store.listTimers(unvisited::add);
        }
        while (unvisited != null && !unvisited.isEmpty() && !mustPause()) {
            fireInTurn(shard(unvisited.remove()));
            firingsBehindWatermark = 0;
        }
        if (!mustPause()) {
            store.fireEarlyTimers(
                    spec.earlyTimersDueMs(watermarkMs, early.timeMs()),
                    id -> fireInTurn(shard(id)),
                    this::mustPause);
        }
        if (!mustPause()) {
            unvisited = null;
            early.allEmitted();
            retireEarlyTimeIfUnused();
        }
    }

    /**
     * Saves a busy stream the cost of early timers. Switching them on again visits every open
     * shard, so they are switched off only after that many firings have not needed them.
     */
    private void retireEarlyTimeIfUnused() {
        if (early.timeMs() > watermarkMs
                || spec.kind().isDueByStart()
                || spec.lateness().options().freesState()) {
            firingsBehindWatermark = 0;
        } else if (firingsBehindWatermark > size.openWindows()) {
            early.retire();
        }
    }

    /**
     * Emits the open windows of a shard, whose {@code MAX_DELAY} is over. {@link #emit} must
     * follow.
     */
    public void emitDelayed(ShardId id) {
        applyQueued();
        fire(shard(id), true);
        keepWithinHeap();
    }

    /**
     * The start of the earliest open window, as of the last {@link #emit}: no later result is for
     * an earlier time, but for corrections. {@link Clocks#UNSET} if that is not known or input has
     * ended.
     */
    public long resultWatermarkMs() {
        if (watermarkMs == TimeRange.BEGINNING || watermarkMs == TimeRange.NEVER) {
            return Clocks.UNSET;
        }
        return Math.min(resultWatermarkAt(watermarkMs), size.earliestOpenStartMs());
    }

    /**
     * The result's watermark for readers that can be corrected. No open window of one partition
     * holds it back, since that may never close.
     */
    public long earlyResultWatermarkMs() {
        long highestMs = Math.max(watermarkMs, earlyWatermarkMs);
        return highestMs == TimeRange.BEGINNING || highestMs == TimeRange.NEVER
                ? Clocks.UNSET
                : resultWatermarkAt(highestMs);
    }

    private long resultWatermarkAt(long timeMs) {
        Grid grid = spec.kind().grid();
        return grid == null ? timeMs : grid.startMs(grid.firstEndingAfter(timeMs));
    }

    /** Emits, and then writes the changed shards to the store. */
    public void save() {
        releaseAll();
        emit();
        saveShards();
    }

    /** What {@link #restore} needs beside the store. */
    public void writeTimes(ByteWriter out) {
        out.writeLong(watermarkMs).writeLong(horizonMs);
    }

    /** A watermark precedes each checkpoint, so this finds changes only if a sender has none. */
    private void releaseAll() {
        sequencer.release(Long.MAX_VALUE, held -> applyNow(held.partition(), held.change()));
    }

    private WindowShard shardAt(Bytes partition, long timeMs) {
        return shard(idAt(partition, timeMs));
    }

    private ShardId idAt(Bytes partition, long timeMs) {
        return new ShardId(partition, spec.kind().timelineOf(timeMs));
    }

    private WindowShard shard(ShardId id) {
        WindowShard shard = shards.get(id);
        if (shard == null) {
            shard = new WindowShard(id, context);
            shards.put(id, shard);
            heap.hold(SHARD_BYTES + id.partition().array().length);
        }
        return shard;
    }

    private WindowShard changing(WindowShard shard) {
        if (!shard.awaitsFiring) {
            shard.awaitsFiring = true;
            unfired.add(shard);
        }
        return shard;
    }

    private void fireChanged() {
        applyQueued();
        fireCached();
    }

    private void fireCached() {
        while (!unfired.isEmpty()) {
            WindowShard shard = unfired.remove();
            shard.awaitsFiring = false;
            fire(shard, false);
        }
    }

    private void fire(WindowShard shard, boolean delayIsOver) {
        shard.fire(watermarkMs, horizonMs, delayIsOver);
        firingsBehindWatermark++;
        if (!shard.awaitsSaving) {
            shard.awaitsSaving = true;
            unsaved.add(shard);
        }
    }

    private void saveShards() {
        unsaved.sort((one, other) -> one.id.compareTo(other.id));
        for (WindowShard shard : unsaved) {
            shard.awaitsSaving = false;
            shard.save();
        }
        unsaved.clear();
        heap.saved();
    }

    private void keepWithinHeap() {
        if (heap.isFull()) {
            fireChanged();
            saveShards();
            if (heap.isMostlyHeld()) {
                if (mayQueue()) {
                    queue.noteDropped(shards.size());
                }
                dropShards();
            }
        }
    }

    /** Where a change can reach a final window, it must meet its shard at once. */
    private boolean mayQueue() {
        return !sequenced
                || (horizonMs == TimeRange.BEGINNING && !spec.lateness().options().freesState());
    }

    private void dropShards() {
        shards.clear();
        heap.released();
    }
}
