package io.tidemark.common.eventtime;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.change.Clocks;
import io.tidemark.common.change.EarlyFireTimes;
import io.tidemark.common.change.SnapshotPhase;
import io.tidemark.common.change.SplitControl;
import io.tidemark.common.change.SplitEvent;
import io.tidemark.common.change.WatermarkEvent;
import io.tidemark.common.eventtime.WallClock.Rest;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Computes event time for the splits of a table that one subtask reads. Not thread-safe.
 *
 * <p>The table's clock is the lowest of its splits' clocks. A split's clock is moved by its rows or
 * its writer's watermarks, by the other splits while it is {@linkplain PartitionIdleness idle}, and
 * by the wall clock under {@code FORCE_WINDOW_CLOSE}. {@link EarlyFireTimes} are computed beside
 * the clocks, and never move them. Decisions that need the whole table use the totals of the last
 * {@link #review}.
 */
final class TableClock {
    /** A pause in a table's rows after which their writer counts as having stopped. */
    static final Duration LULL = Duration.ofSeconds(5);

    /** How long splits are paused for one that no subtask reads yet, and perhaps never will. */
    private static final Duration OPENING = Duration.ofSeconds(30);

    /** Rest times are rounded to this, since each new one is sent to every downstream subtask. */
    private static final long REST_STEP_MS = 1_000;

    private final int slots;
    private final ClockSkewDetector[] skew;
    private final Map<Integer, SplitClock> restored;
    private final Map<Integer, OpenSplit> open = new HashMap<>();
    private final InstantSource time;
    private final long startedMs;
    private final long idleTimeoutMs;
    private final long lullMs;
    private final PartitionIdleness idleness;
    private final TableRestDetector lull;

    private int splitCount;
    private long rows;
    private long snapshotRows;

    /** Whether the row in hand is too far ahead for every stream that has seen it. */
    private boolean allFuture;

    /**
     * Whether the row in hand is one that our own snapshot has found, and so no sign of a live
     * table.
     */
    private boolean scanned;

    private boolean inputEnded;
    private boolean finished;
    private SplitProgress table = SplitProgress.EMPTY;
    private long snapshotRowMs;
    private long silenceMs;

    /** The split of the last row, cached because rows come in runs from one split. */
    private @Nullable OpenSplit current;

    private int currentId;

    /** Takes a wall clock for each stream. */
    TableClock(
            List<WallClock> walls,
            Duration idleTimeout,
            Map<Integer, SplitClock> restored,
            InstantSource time) {
        this.slots = walls.size();
        this.skew =
                walls.stream()
                        .map(wall -> new ClockSkewDetector(wall, time))
                        .toArray(ClockSkewDetector[]::new);
        this.restored = new HashMap<>(restored);
        this.time = time;
        this.startedMs = time.millis();
        this.snapshotRowMs = startedMs;
        this.idleTimeoutMs = idleTimeout.toMillis();
        this.lullMs = Math.min(LULL.toMillis(), idleTimeoutMs);
        this.idleness = new PartitionIdleness(idleTimeout);
        this.lull = new TableRestDetector(lullMs, startedMs);
    }

    /** Counts a change, and returns the clock of its split. */
    SplitClock deliver(int id, boolean snapshotRow) {
        if (current == null || currentId != id) {
            current = split(id);
            currentId = id;
        }
        current.idleness().delivered();
        snapshotRows += snapshotRow ? 1 : 0;
        scanned = snapshotRow && current.clock().isInAnnouncedSnapshot();
        return current.clock();
    }

    /** Takes one stream's time of an inserted or updated row. Slot 0 comes first. */
    void observe(int slot, long timeMs) {
        rows += slot == 0 ? 1 : 0;
        OpenSplit split = requireNonNull(current);
        DeferredTimestamps deferred = split.deferred();
        long aheadMs = skew[slot].count(timeMs);
        if (aheadMs == 0) {
            if (split.observe(slot, timeMs)) {
                noteAdvance();
                // A deferred timestamp would make the rows of this punctual writer late.
                deferred.dropAfter(slot, skew[slot].limitMs() + lullMs);
            }
        } else if (aheadMs <= ClockSkewDetector.MAX_ZONE_MS
                && deferred.add(slot, timeMs)
                && skew[slot].isPlausible(aheadMs)) {
            noteAdvance();
        }
        allFuture = aheadMs > lullMs && (slot == 0 || allFuture);
        // A device with a wrong clock may be alone on its split, which would then hold all others.
        if (allFuture && slot == slots - 1) {
            split.idleness().ignoreLastDelivery();
        }
    }

    private void noteAdvance() {
        if (!scanned) {
            lull.advanced();
        }
    }

    void apply(SplitEvent event) {
        int id = event.split();
        switch (event.kind()) {
            case OPENED -> {
                split(id);
                splitCount = Math.max(splitCount, (int) event.value());
            }
            case SNAPSHOT_STARTED -> {
                split(id).clock().startSnapshot();
                lull.advanced();
            }
            case SNAPSHOT_ENDED -> endSnapshot(split(id));
            case WATERMARK -> {
                deliver(id, false).onWatermark(event.value(), slots);
                split(id).expectUnmarkedRows(false);
            }
            case UNMARKED -> split(id).expectUnmarkedRows(true);
            case EARLY_WATERMARK -> {
                OpenSplit split = split(id);
                split.clock().setWriterRest(Clocks.UNSET);
                IntStream.range(0, slots).forEach(slot -> split.advanceEarly(slot, event.value()));
            }
            case REST -> {
                split(id).clock().setWriterRest(event.value());
                // A writer emits the snapshot rows that were ahead of its watermark only now.
                split(id).clock().endUnannouncedSnapshot();
            }
            case CAUGHT_UP -> {
                split(id).caughtUp();
                followWall(split(id).clock(), event.value());
                advanceEarlyTimes(split(id), lull.isQuietAt(event.value()), event.value());
            }
            case BACKLOG -> split(id).foundUnread(true);
            case PENDING -> split(id).foundUnread(false);
            case DRAINED -> drained(split(id));
            case INPUT_ENDED -> inputEnded = true;
            case WHOLE_TABLE, REACHED, EXACT -> {}
        }
    }

    private OpenSplit split(int id) {
        return open.computeIfAbsent(
                id,
                unused ->
                        new OpenSplit(
                                Objects.requireNonNullElseGet(restored.remove(id), SplitClock::new),
                                slots,
                                idleness));
    }

    /**
     * A table that stood still during its snapshot is at rest at once, since its changes came
     * between the rows.
     */
    private void endSnapshot(OpenSplit split) {
        split.clock().endSnapshot();
        split.idleness().restartTimeout();
        silenceMs = 0;
    }

    private void drained(OpenSplit split) {
        long nowMs = time.millis();
        // Wait for a lull: a reader that keeps up with a snapshot's writer is drained often.
        if (split.idleness().isDrained() && table.isComplete() && nowMs - snapshotRowMs >= lullMs) {
            split.clock().endUnannouncedSnapshot();
        }
        split.foundDrained(table.isComplete() ? table.activeClocks() : Clocks.NONE, nowMs);
    }

    private void followWall(SplitClock split, long epochMs) {
        // A table that has never delivered has no window to close, and its snapshot may yet come.
        boolean begun = table.hasHistory() || time.millis() - startedMs >= idleTimeoutMs;
        if (begun && table.isComplete() && !table.inSnapshot()) {
            split.advance(wallClocks(epochMs));
        }
    }

    private Clocks wallClocks(long epochMs) {
        Clocks clocks = Clocks.NONE;
        for (int slot = 0; slot < slots; slot++) {
            WallClock wall = skew[slot].wall();
            clocks = wall.movesClock() ? clocks.advance(slot, wall.at(epochMs)) : clocks;
        }
        return clocks;
    }

    /** For a split that has delivered all that was written before a wall-clock time. */
    private void advanceEarlyTimes(OpenSplit split, boolean isQuiet, long epochMs) {
        if (!table.isComplete() || !table.hasHistory() || table.inSnapshot()) {
            return;
        }
        for (int slot = 0; !split.clock().followsWatermarks() && slot < slots; slot++) {
            split.advanceEarly(slot, skew[slot].earlyClockMs());
            if (finished && skew[slot].wall().rest() == Rest.WHEN_QUIET_OR_ENDED) {
                // No split of a bounded read becomes idle, so an empty one would hold time back.
                split.advanceEarly(slot, table.highestClocks().get(slot));
            }
        }
        if (isQuiet || split.clock().writerRests()) {
            rest(split, epochMs);
        }
    }

    private void rest(OpenSplit split, long epochMs) {
        // A silent writer of watermarks may be holding back rows that the windows need.
        boolean complete = !split.clock().followsWatermarks() || split.clock().writerRests();
        for (int slot = 0; complete && slot < slots; slot++) {
            Rest rest = skew[slot].wall().rest();
            if (finished ? rest == Rest.WHEN_QUIET_OR_ENDED : rest != Rest.NEVER) {
                split.restAt(slot, skew[slot].tableTimeAt(epochMs - epochMs % REST_STEP_MS));
            }
        }
    }

    /** Takes the table to be at rest, without waiting for a lull. */
    void restNow() {
        open.values().forEach(split -> rest(split, time.millis()));
    }

    /** For a table of which all has been read that was written before this start. */
    void followWallToStart() {
        if (table.hasHistory() || splits().anyMatch(SplitClock::hasHistory)) {
            splits().forEach(split -> split.advance(wallClocks(startedMs)));
        }
    }

    /**
     * For the one split of a source that does not report what is unread. It counts as caught up
     * after a lull, or after the idle timeout if it has not delivered yet and may still be
     * connecting.
     *
     * @param passed the time since the last call
     * @param stalled whether it has not been free to deliver meanwhile
     */
    void inferFromSilence(Duration passed, boolean stalled) {
        OpenSplit split = split(0);
        boolean silent = !stalled && split.idleness().deliveries() == table.deliveries();
        silenceMs = silent ? silenceMs + passed.toMillis() : 0;
        if (silenceMs >= (split.idleness().deliveries() > 0 ? lullMs : idleTimeoutMs)) {
            followWall(split.clock(), time.millis());
        }
        // After its own snapshot, another table's may keep the reader that they share under back
        // pressure.
        long waitedMs = stalled && !scanned ? 0 : passed.toMillis();
        advanceEarlyTimes(split, lull.isQuietAfter(waitedMs), time.millis());
    }

    /** Updates the table's totals, pauses and resumes splits, and returns this subtask's share. */
    SplitProgress review(SplitProgress others, SplitControl reader) {
        long nowMs = time.millis();
        splitCount = Math.max(splitCount, others.splitCount());
        SplitProgress own = splitProgress(nowMs);
        SplitProgress before = table;
        table = own.and(others);
        if (table.deliveries() != before.deliveries()) {
            idleness.tableDelivered(nowMs);
        }
        if (table.snapshotRows() != before.snapshotRows()) {
            snapshotRowMs = nowMs;
        }
        lull.review(table.advances(), nowMs);
        reviewSkew();
        boolean opening = !table.isComplete() && nowMs - startedMs < OPENING.toMillis();
        long slowestMs = opening ? Clocks.UNSET : table.slowestMs();
        open.forEach(
                (id, split) -> {
                    split.reviewWriter(nowMs, idleTimeoutMs);
                    if (table.unmarked() && split.idleness().isIdle(nowMs)) {
                        // The new writer may never send it a row, and the old one will never rest.
                        split.clock().stopFollowingWatermarks();
                    }
                    if (split.limitDriftFrom(slowestMs)) {
                        reader.setPaused(id, split.isPaused());
                    }
                });
        return own;
    }

    private void reviewSkew() {
        for (int slot = 0; slot < slots; slot++) {
            skew[slot].review(table.skew(slot), table.rows(), finished);
            for (OpenSplit split : open.values()) {
                split.clock().observe(slot, split.deferred().takeUpTo(slot, skew[slot].limitMs()));
            }
        }
        if (finished) {
            open.values().forEach(split -> advanceEarlyTimes(split, true, time.millis()));
        }
    }

    private SplitProgress splitProgress(long nowMs) {
        for (OpenSplit split : open.values()) {
            split.idleness().reviewed();
            split.noteDrift(nowMs);
        }
        List<Clocks> active =
                open.values().stream()
                        .filter(split -> !split.idleness().isIdle(nowMs))
                        .map(split -> split.clock().clocks())
                        .toList();
        return new SplitProgress(
                inputEnded ? 1 : 0,
                open.size(),
                splitCount,
                active.size(),
                active.stream().reduce(Clocks::min).orElse(Clocks.NONE),
                splits().map(SplitClock::clocks).reduce(Clocks.NONE, Clocks::max),
                (int) open.values().stream().filter(OpenSplit::isBehind).count(),
                open.values().stream().mapToLong(OpenSplit::awaitedMs).min().orElse(Long.MAX_VALUE),
                splits().anyMatch(SplitClock::hasHistory),
                phase() == SnapshotPhase.RUNNING,
                open.values().stream().anyMatch(OpenSplit::isUnmarked),
                open.values().stream().mapToLong(split -> split.idleness().deliveries()).sum(),
                snapshotRows,
                rows,
                lull.advances(),
                Arrays.stream(skew).map(ClockSkewDetector::counts).toList());
    }

    /**
     * Whether every split had been read to its end once, and no snapshot ran, at the last review.
     */
    boolean isReadThrough() {
        return table.splits() > 0
                && table.isComplete()
                && table.behindSplits() == 0
                && !table.inSnapshot();
    }

    /** Moves one stream's clock in each split up to that of the table's highest split. */
    void alignWithHighestSplit(int slot) {
        splits().forEach(split -> split.raise(slot, table.highestClocks().get(slot)));
    }

    /** The whole table, as of the last review. */
    SplitProgress table() {
        return table;
    }

    boolean hasOneSplit() {
        return splitCount == 1;
    }

    /** This subtask's watermark, or null while it reads no split. */
    @Nullable WatermarkEvent watermark(int subtask) {
        if (open.isEmpty()) {
            return null;
        }
        return new WatermarkEvent(
                subtask,
                open.size(),
                splitCount,
                open.size() >= splitCount,
                phase(),
                splits().map(SplitClock::clocks).reduce(Clocks::min).orElseThrow(),
                false,
                open.values().stream()
                        .map(OpenSplit::early)
                        .reduce(EarlyFireTimes::min)
                        .orElseThrow());
    }

    /** When input ends, no snapshot goes on and nothing is unread. A review must follow. */
    void finish() {
        finished = true;
        splits().filter(split -> split.phase() == SnapshotPhase.RUNNING)
                .forEach(SplitClock::endSnapshot);
        splits().forEach(split -> split.advance(wallClocks(time.millis())));
    }

    /**
     * @param withUnclaimed whether to add the restored splits that this subtask does not read
     */
    Map<Integer, SplitClock> toStore(boolean withUnclaimed) {
        Map<Integer, SplitClock> splits = new TreeMap<>(withUnclaimed ? restored : Map.of());
        open.forEach((id, split) -> splits.put(id, split.clock()));
        return splits;
    }

    private SnapshotPhase phase() {
        return splits().map(SplitClock::phase).reduce(SnapshotPhase.NONE, SnapshotPhase::and);
    }

    private Stream<SplitClock> splits() {
        return open.values().stream().map(OpenSplit::clock);
    }
}
