package io.tidemark.window.engine;

import io.tidemark.common.bytes.ByteReader;
import io.tidemark.common.bytes.ByteWriter;
import io.tidemark.common.bytes.Bytes;
import io.tidemark.common.bytes.StoredFormat;
import io.tidemark.common.syntax.StreamOptions.Trigger;
import io.tidemark.window.aggregate.Moment;
import io.tidemark.window.kind.ChangedTimes;
import io.tidemark.window.kind.Span;
import io.tidemark.window.kind.TimeRange;
import io.tidemark.window.kind.Tumbling;
import io.tidemark.window.kind.WindowKind;
import io.tidemark.window.tree.Layout;
import io.tidemark.window.tree.Tree;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * One timeline of one partition: its rows, and the results that were sent for them. Changes only
 * note their times. {@link #settle} then cuts the windows around those times anew and sends what
 * differs, so a run of changes costs in proportion to the windows that it touches.
 */
final class Shard {
    private static final StoredFormat FORMAT = new StoredFormat("window shard", 1);

    /** What all shards of an engine share. */
    record Context(
            WindowSpec spec,
            ShardStore store,
            HeldRows.Layouts layouts,
            Layout shownLayout,
            WindowChanges changes,
            Tally tally,
            EarlyTime early) {}

    final ShardId id;
    boolean awaitsSettling;
    boolean awaitsSaving;

    private final Context context;
    private final WindowKind kind;
    private final ShardPages pages;
    private final HeldRows rows;
    private final ShownWindows shown;
    private final Freeing freeing;
    private @Nullable ChangedTimes changed;

    /** The mark by which the results were last sent. */
    private long settledMs = TimeRange.BEGINNING;

    /** Where open windows have changed that {@code MAX_DELAY} still holds back. */
    private @Nullable TimeRange delayed;

    private @Nullable Long alarmMs;

    /** Not stored: a shard that has forgotten its alarm sets another, and one rings in vain. */
    private long earlyAlarmMs = TimeRange.BEGINNING;

    private Tally.Open open = Tally.Open.NONE;

    /** The stored shard, or an empty one. */
    Shard(ShardId id, Context context) {
        this(id, context, context.layouts());
    }

    /** A shard whose rows may have been stored for other aggregates. */
    Shard(ShardId id, Context context, HeldRows.Layouts stored) {
        this.id = id;
        this.context = context;
        this.kind = context.spec().kind();
        this.pages = new ShardPages(context.store(), id, FORMAT);
        this.rows = new HeldRows(id.number(), context.layouts(), pages);
        this.shown =
                kind instanceof Tumbling tumbling
                        ? new ShownAlone(id, tumbling.grid(), context.changes())
                        : new ShownInTree(
                                id.partition(),
                                new Tree(context.shownLayout(), pages),
                                context.changes());
        this.freeing = new Freeing(context.spec(), rows, shown);
        ByteReader header = pages.readHeader();
        if (header != null) {
            read(header, stored);
        }
    }

    Tally.Open open() {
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
        // Where ranks matter, a wrong count would corrupt other windows, and the leaf is read
        // anyway.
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
     * Sends what the changes and the mark have done to the results, frees what the horizon has
     * passed, and asks to be called again when the mark next matters.
     *
     * @param delayIsOver whether to send what {@code MAX_DELAY} holds back
     */
    void settle(long markMs, long horizonMs, boolean delayIsOver) {
        Span firstOpen = firstOpen(markMs);
        List<TimeRange> ranges = new ArrayList<>();
        if (changed != null) {
            ranges.addAll(kind.affected(rows, changed.sorted()));
            changed = null;
        }
        Span wasOpen = markMs > settledMs ? firstOpen(settledMs) : null;
        if (wasOpen != null && wasOpen.isClosed(markMs)) {
            ranges.add(between(wasOpen, firstOpen));
        }
        if (firstOpen != null && context.early().timeMs() != TimeRange.BEGINNING) {
            addNewlyDue(ranges, markMs);
        }
        if (delayed != null) {
            ranges.add(delayed);
        }
        Trigger trigger =
                delayIsOver ? Trigger.AT_ONCE : context.spec().lateness().options().trigger();
        delayed = delayIsOver ? null : delayed;
        for (TimeRange range : TimeRange.joined(ranges)) {
            show(range, markMs, trigger);
        }
        settledMs = markMs;
        Tally.Open nowOpen =
                firstOpen == null
                        ? Tally.Open.NONE
                        : new Tally.Open(kind.countFrom(rows, firstOpen), firstOpen.start().ms());
        context.tally().replace(open, nowOpen);
        open = nowOpen;
        long closingMs = firstOpen == null ? Long.MAX_VALUE : firstOpen.closesAtMs();
        setAlarm(Math.min(closingMs, free(horizonMs)), markMs);
    }

    /** Also asks to be called again when the early time next matters. */
    private void addNewlyDue(List<TimeRange> ranges, long markMs) {
        EarlyTime early = context.early();
        Span firstHidden = firstHidden(markMs, early.timeMs());
        Span wasHidden =
                early.shownMs() < early.timeMs() ? firstHidden(markMs, early.shownMs()) : null;
        if (wasHidden != null && isShown(wasHidden, markMs, early.timeMs())) {
            ranges.add(between(wasHidden, firstHidden));
        }
        long dueMs = firstHidden == null ? TimeRange.NEVER : context.spec().dueMs(firstHidden);
        if (dueMs <= markMs) {
            // One time for all such windows, so that a shard which forgets has just one alarm.
            dueMs = early.timeMs() + 1;
        }
        boolean hasRung = earlyAlarmMs <= context.spec().earlyRingMs(markMs, early.timeMs());
        if (dueMs < TimeRange.NEVER && (hasRung || dueMs < earlyAlarmMs)) {
            earlyAlarmMs = dueMs;
            context.store().setEarlyAlarm(id, dueMs);
        }
    }

    private TimeRange between(Span first, @Nullable Span last) {
        return new TimeRange(
                timeOf(first).ms(), last == null ? TimeRange.NEVER : timeOf(last).ms());
    }

    private @Nullable Span firstHidden(long markMs, long earlyMs) {
        Span window = kind.near(rows, Math.max(markMs, earlyMs));
        while (window != null && isShown(window, markMs, earlyMs)) {
            window = kind.next(rows, window);
        }
        return window;
    }

    private boolean isShown(Span window, long markMs, long earlyMs) {
        return window.isClosed(markMs) || context.spec().dueMs(window) <= earlyMs;
    }

    /** Makes all its results those of its rows, with no delay. */
    void showAllAgain() {
        Trigger trigger = context.spec().lateness().options().trigger();
        show(
                new TimeRange(TimeRange.BEGINNING, TimeRange.NEVER),
                settledMs,
                trigger == Trigger.MAX_DELAY ? Trigger.AT_ONCE : trigger);
    }

    private @Nullable Span firstOpen(long markMs) {
        Span window = kind.near(rows, markMs);
        while (window != null && window.isClosed(markMs)) {
            window = kind.next(rows, window);
        }
        return window;
    }

    /** Makes the results in a range those of the windows that the trigger shows. */
    private void show(TimeRange range, long markMs, Trigger trigger) {
        shown.skipTo(range.fromMs());
        Place end = Place.firstAt(range.toMs() + 1);
        List<Span> overlapping = new ArrayList<>();
        List<Place> places = new ArrayList<>();
        Place place = freeing.lastFreed();
        for (Span window = kind.near(rows, range.fromMs());
                window != null && window.hasEnd() && timeOf(window).ms() <= range.toMs();
                window = kind.next(rows, window)) {
            if (timeOf(window).ms() < range.fromMs()) {
                continue;
            }
            place = place.following(timeOf(window));
            if (trigger != Trigger.AT_ONCE && !isShown(window, markMs, context.early().timeMs())) {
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
        shown.withdrawUpTo(end);
    }

    private void put(List<Span> overlapping, List<Place> places) {
        List<Bytes> values = overlapping.isEmpty() ? List.of() : rows.aggregate(overlapping);
        for (int i = 0; i < values.size(); i++) {
            Span window = overlapping.get(i);
            shown.put(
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

    /** Gives the mark at which there is more to free, or {@code Long.MAX_VALUE}. */
    private long free(long horizonMs) {
        Long keepMs = context.spec().lateness().options().keepMs();
        if (keepMs == null && horizonMs == TimeRange.BEGINNING) {
            return Long.MAX_VALUE;
        }
        long held = rows.size();
        OptionalLong nextMs = freeing.upTo(horizonMs);
        context.tally().addRows(rows.size() - held);
        return keepMs == null || nextMs.isEmpty()
                ? Long.MAX_VALUE
                : Math.min(nextMs.getAsLong() + keepMs, TimeRange.NEVER);
    }

    /** An earlier alarm is left to ring in vain, since a session's end moves with every row. */
    private void setAlarm(long wantedMs, long markMs) {
        boolean needed = wantedMs != Long.MAX_VALUE && markMs < TimeRange.NEVER;
        if (alarmMs != null && (!needed || alarmMs <= markMs || alarmMs > wantedMs)) {
            context.store().cancelAlarm(id, alarmMs);
            alarmMs = null;
        }
        if (alarmMs == null && needed) {
            alarmMs = Math.max(wantedMs, markMs + 1);
            context.store().setAlarm(id, alarmMs);
        }
    }

    /** Says that the store has dropped the alarm. */
    void alarmRang() {
        alarmMs = null;
    }

    private Moment timeOf(Span window) {
        return context.spec().timeOf(window);
    }

    /** It must have been settled. */
    void save() {
        if (rows.size() == 0 && shown.isEmpty() && !freeing.sequenceGoesOn()) {
            pages.deleteHeader();
        } else {
            pages.writeHeader(this::write);
        }
    }

    private void write(ByteWriter out) {
        out.writeLong(settledMs).writeLong(open.windows()).writeLong(open.startMs());
        if (alarmMs == null) {
            out.writeNull();
        } else {
            out.writeLong(alarmMs);
        }
        if (delayed == null) {
            out.writeNull();
        } else {
            out.writeLong(delayed.fromMs()).writeLong(delayed.toMs());
        }
        freeing.save(out);
        rows.save(out);
        shown.save(out);
    }

    private void read(ByteReader in, HeldRows.Layouts stored) {
        settledMs = in.readLong();
        open = new Tally.Open(in.readLong(), in.readLong());
        alarmMs = in.readNull() ? null : in.readLong();
        delayed = in.readNull() ? null : new TimeRange(in.readLong(), in.readLong());
        freeing.read(in);
        if (stored.equals(context.layouts())) {
            rows.read(in);
        } else {
            HeldRows earlier = new HeldRows(id.number(), stored, pages);
            earlier.read(in);
            rows.takeOver(earlier);
        }
        shown.read(in);
    }
}
