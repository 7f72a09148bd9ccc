package io.tidemark.window.engine;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.codec.Bytes;
import io.tidemark.common.codec.VersionedFormat;
import io.tidemark.common.syntax.StreamOptions.Trigger;
import io.tidemark.window.aggregate.Moment;
import io.tidemark.window.kind.ChangedTimes;
import io.tidemark.window.kind.TimeRange;
import io.tidemark.window.kind.TumblingWindows;
import io.tidemark.window.kind.WindowCloseRule;
import io.tidemark.window.kind.WindowKind;
import io.tidemark.window.kind.WindowSpan;
import io.tidemark.window.tree.Tree;
import io.tidemark.window.tree.TreeLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The unit of window state: the rows of one partition, or of one tumbling window in it, and the
 * results emitted for them. A change only records its time. {@link #fire} then recomputes the
 * windows around those times and emits what differs, so changes cost in proportion to the windows
 * that they touch.
 */
final class WindowShard {
    private static final VersionedFormat FORMAT = new VersionedFormat("window shard", 1, 1);

    /** What all shards of an engine share. */
    record Context(
            WindowSpec spec,
            ShardStore store,
            ShardRows.Layouts layouts,
            TreeLayout emittedLayout,
            WindowChanges changes,
            ObjLongConsumer<Bytes> finalBefore,
            EngineSize tally,
            EarlyFiring early) {}

    final ShardId id;
    boolean awaitsFiring;
    boolean awaitsSaving;

    private final Context context;
    private final WindowKind kind;
    private final ShardPages pages;
    private final ShardRows rows;
    private final EmittedWindows emitted;
    private final WindowCleanup cleanup;
    private @Nullable ChangedTimes changed;

    /** The watermark at the last firing. */
    private long firedMs = TimeRange.BEGINNING;

    /** Where open windows have changed that {@code MAX_DELAY} still holds back. */
    private @Nullable TimeRange delayed;

    private @Nullable Long timerMs;

    /** Not stored: a reloaded shard sets another timer, and the first one fires to no effect. */
    private long earlyTimerMs = TimeRange.BEGINNING;

    private EngineSize.Open open = EngineSize.Open.NONE;

    /** The stored shard, or an empty one. */
    WindowShard(ShardId id, Context context) {
        this(id, context, context.layouts());
    }

    /** A shard whose rows may have been stored for other aggregates. */
    WindowShard(ShardId id, Context context, ShardRows.Layouts stored) {
        this.id = id;
        this.context = context;
        this.kind = context.spec().kind();
        this.pages = new ShardPages(context.store(), id, FORMAT);
        this.rows = new ShardRows(id.number(), context.layouts(), pages);
        this.emitted =
                kind instanceof TumblingWindows tumbling
                        ? new EmittedSingleWindow(id, tumbling.grid(), context.changes())
                        : new EmittedWindowTree(
                                id.partition(),
                                new Tree(context.emittedLayout(), pages),
                                context.changes());
        this.cleanup = new WindowCleanup(context.spec(), rows, emitted);
        ByteReader header = pages.readHeader();
        if (header != null) {
            read(header, stored);
        }
    }

    EngineSize.Open open() {
        return open;
    }

    long freedMs() {
        return rows.freedMs();
    }

    void add(byte[] entry, long timeMs) {
        change(entry, timeMs, true);
    }

    /** If {@code doubtful}, the row may never have been added. */
    void remove(byte[] entry, long timeMs, boolean doubtful) {
        // The check costs a read. Only a plain tumbling window can skip it: elsewhere a wrong count
        // would corrupt other windows, and the leaf is read anyway.
        boolean onTrust = !doubtful && kind.isOneWindowEach() && rows.isSummarized();
        if (onTrust || rows.rows().contains(entry)) {
            change(entry, timeMs, false);
        }
    }

    private void change(byte[] entry, long timeMs, boolean added) {
        long before = rows.size();
        rows.change(entry, added);
        context.tally().addRows(rows.size() - before);
        if (changed == null) {
            changed = new ChangedTimes();
        }
        if (!kind.isOneWindowEach()) {
            changed.add(timeMs, added);
        }
    }

    /**
     * Emits what the changes and the watermark have done to the results, frees what the horizon has
     * passed, and sets a timer for the next watermark that matters.
     *
     * @param delayIsOver whether to emit what {@code MAX_DELAY} holds back
     */
    void fire(long watermarkMs, long horizonMs, boolean delayIsOver) {
        if (context.spec().ignoresClosing() && timerMs == null && open.windows() == 0) {
            fireUntimed(watermarkMs, horizonMs);
            return;
        }
        WindowSpan firstOpen = firstOpen(watermarkMs);
        List<TimeRange> ranges = new ArrayList<>();
        if (changed != null) {
            ranges.addAll(kind.affected(rows, changed.sorted()));
            changed = null;
        }
        WindowSpan wasOpen = watermarkMs > firedMs ? firstOpen(firedMs) : null;
        if (wasOpen != null && WindowCloseRule.isClosed(wasOpen, watermarkMs)) {
            ranges.add(between(wasOpen, firstOpen));
        }
        if (firstOpen != null && context.early().timeMs() != TimeRange.BEGINNING) {
            addNewlyDue(ranges, watermarkMs);
        }
        if (delayed != null) {
            ranges.add(delayed);
        }
        Trigger trigger =
                delayIsOver ? Trigger.AT_ONCE : context.spec().lateness().options().trigger();
        delayed = delayIsOver ? null : delayed;
        for (TimeRange range : TimeRange.joined(ranges)) {
            emit(range, watermarkMs, trigger);
        }
        firedMs = watermarkMs;
        EngineSize.Open nowOpen =
                firstOpen == null
                        ? EngineSize.Open.NONE
                        : new EngineSize.Open(
                                kind.countFrom(rows, firstOpen), firstOpen.start().ms());
        context.tally().replace(open, nowOpen);
        open = nowOpen;
        long closingMs = firstOpen == null ? Long.MAX_VALUE : firstOpen.closesAtMs();
        setTimer(Math.min(closingMs, free(horizonMs)), watermarkMs);
    }

    /** A timer would only load the shard again, to count its window as closed. */
    private void fireUntimed(long watermarkMs, long horizonMs) {
        boolean wasEmpty = emitted.isEmpty();
        if (changed != null) {
            emit(TimeRange.ALL, watermarkMs, Trigger.AT_ONCE);
        }
        changed = null;
        firedMs = watermarkMs;
        long closingMs = requireNonNull(kind.grid()).endMs(id.number());
        if (closingMs > watermarkMs && wasEmpty != emitted.isEmpty()) {
            context.tally().countUntimed(closingMs, wasEmpty ? 1 : -1);
        }
        free(horizonMs);
    }

    /** Adds the windows that have become due early, and sets the next early timer. */
    private void addNewlyDue(List<TimeRange> ranges, long watermarkMs) {
        EarlyFiring early = context.early();
        WindowSpan firstUnemitted = firstUnemitted(watermarkMs, early.timeMs());
        WindowSpan wasUnemitted =
                early.emittedMs() < early.timeMs()
                        ? firstUnemitted(watermarkMs, early.emittedMs())
                        : null;
        if (wasUnemitted != null && isEmitted(wasUnemitted, watermarkMs, early.timeMs())) {
            ranges.add(between(wasUnemitted, firstUnemitted));
        }
        long dueMs =
                firstUnemitted == null ? TimeRange.NEVER : context.spec().dueMs(firstUnemitted);
        if (dueMs <= watermarkMs) {
            // One time for all such windows, so that a reloaded shard sets the same timer again.
            dueMs = early.timeMs() + 1;
        }
        boolean hasFired =
                earlyTimerMs <= context.spec().earlyTimersDueMs(watermarkMs, early.timeMs());
        if (dueMs < TimeRange.NEVER && (hasFired || dueMs < earlyTimerMs)) {
            earlyTimerMs = dueMs;
            context.store().setEarlyTimer(id, dueMs);
        }
    }

    private TimeRange between(WindowSpan first, @Nullable WindowSpan last) {
        return new TimeRange(
                timeOf(first).ms(), last == null ? TimeRange.NEVER : timeOf(last).ms());
    }

    private @Nullable WindowSpan firstUnemitted(long watermarkMs, long earlyMs) {
        WindowSpan window = kind.near(rows, Math.max(watermarkMs, earlyMs));
        while (window != null && isEmitted(window, watermarkMs, earlyMs)) {
            window = kind.next(rows, window);
        }
        return window;
    }

    private boolean isEmitted(WindowSpan window, long watermarkMs, long earlyMs) {
        return WindowCloseRule.isClosed(window, watermarkMs)
                || context.spec().dueMs(window) <= earlyMs;
    }

    /** Recomputes every window, and emits the differences without delay. */
    void emitAllAgain() {
        Trigger trigger = context.spec().lateness().options().trigger();
        emit(
                new TimeRange(TimeRange.BEGINNING, TimeRange.NEVER),
                firedMs,
                trigger == Trigger.MAX_DELAY ? Trigger.AT_ONCE : trigger);
    }

    private @Nullable WindowSpan firstOpen(long watermarkMs) {
        WindowSpan window = kind.near(rows, watermarkMs);
        while (window != null && WindowCloseRule.isClosed(window, watermarkMs)) {
            window = kind.next(rows, window);
        }
        return window;
    }

    /** Recomputes the windows in a range that are due, and emits the differences. */
    private void emit(TimeRange range, long watermarkMs, Trigger trigger) {
        emitted.skipTo(range.fromMs());
        WindowId end = WindowId.firstAt(range.toMs() + 1);
        List<WindowSpan> overlapping = new ArrayList<>();
        List<WindowId> places = new ArrayList<>();
        WindowId place = cleanup.lastFreed();
        for (WindowSpan window = kind.near(rows, range.fromMs());
                window != null && window.hasEnd() && timeOf(window).ms() <= range.toMs();
                window = kind.next(rows, window)) {
            if (timeOf(window).ms() < range.fromMs()) {
                continue;
            }
            place = place.following(timeOf(window));
            if (trigger != Trigger.AT_ONCE
                    && !isEmitted(window, watermarkMs, context.early().timeMs())) {
                if (trigger == Trigger.MAX_DELAY) {
                    end = place;
                    delay(new TimeRange(place.time().ms(), range.toMs()));
                }
                break;
            }
            if (!overlapping.isEmpty() && window.from() >= overlapping.get(0).to()) {
                put(overlapping, places);
            }
            overlapping.add(window);
            places.add(place);
        }
        put(overlapping, places);
        emitted.withdrawUpTo(end);
    }

    private void put(List<WindowSpan> overlapping, List<WindowId> places) {
        List<Bytes> values = overlapping.isEmpty() ? List.of() : rows.aggregate(overlapping);
        for (int i = 0; i < values.size(); i++) {
            WindowSpan window = overlapping.get(i);
            emitted.put(
                    places.get(i),
                    new ResultRow.Window(
                            window.start(), window.end(), places.get(i).sequence(), values.get(i)));
        }
        overlapping.clear();
        places.clear();
    }

    private void delay(TimeRange range) {
        if (delayed == null) {
            context.store().delay(id, context.spec().lateness().options().maxDelayMs());
        }
        delayed = delayed == null ? range : delayed.spanning(range);
    }

    /** Returns the watermark at which there is more to free, or {@code Long.MAX_VALUE}. */
    private long free(long horizonMs) {
        Long keepMs = context.spec().lateness().options().keepMs();
        if (keepMs == null && horizonMs == TimeRange.BEGINNING) {
            return Long.MAX_VALUE;
        }
        long held = rows.size();
        OptionalLong nextMs =
                cleanup.upTo(
                        horizonMs,
                        startMs -> context.finalBefore().accept(id.partition(), startMs));
        context.tally().addRows(rows.size() - held);
        return keepMs == null || nextMs.isEmpty()
                ? Long.MAX_VALUE
                : Math.min(nextMs.getAsLong() + keepMs, TimeRange.NEVER);
    }

    /**
     * An earlier timer is kept, although it fires in vain: a session's end moves with every row.
     */
    private void setTimer(long wantedMs, long watermarkMs) {
        boolean needed = wantedMs != Long.MAX_VALUE && watermarkMs < TimeRange.NEVER;
        if (timerMs != null && (!needed || timerMs <= watermarkMs || timerMs > wantedMs)) {
            context.store().cancelTimer(id, timerMs);
            timerMs = null;
        }
        if (timerMs == null && needed) {
            timerMs = Math.max(wantedMs, watermarkMs + 1);
            context.store().setTimer(id, timerMs);
        }
    }

    /** Says that the store has dropped the timer. */
    void timerFired() {
        timerMs = null;
    }

    private Moment timeOf(WindowSpan window) {
        return context.spec().timeOf(window);
    }

    /** The shard must have fired since its last change. */
    void save() {
        if (rows.size() == 0 && emitted.isEmpty() && !cleanup.sequenceGoesOn()) {
            pages.deleteHeader();
        } else {
            pages.writeHeader(this::write);
        }
    }

    private void write(ByteWriter out) {
        out.writeLong(firedMs).writeLong(open.windows()).writeLong(open.startMs());
        if (timerMs == null) {
            out.writeNull();
        } else {
            out.writeLong(timerMs);
        }
        if (delayed == null) {
            out.writeNull();
        } else {
            out.writeLong(delayed.fromMs()).writeLong(delayed.toMs());
        }
        cleanup.save(out);
        rows.save(out);
        emitted.save(out);
    }

    private void read(ByteReader in, ShardRows.Layouts stored) {
        firedMs = in.readLong();
        open = new EngineSize.Open(in.readLong(), in.readLong());
        timerMs = in.readNull() ? null : in.readLong();
        delayed = in.readNull() ? null : new TimeRange(in.readLong(), in.readLong());
        cleanup.read(in);
        if (stored.equals(context.layouts())) {
            rows.read(in);
        } else {
            ShardRows earlier = new ShardRows(id.number(), stored, pages);
            earlier.read(in);
            rows.takeOver(earlier);
        }
        emitted.read(in);
    }
}
