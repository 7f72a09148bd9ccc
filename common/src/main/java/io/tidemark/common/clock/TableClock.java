package io.tidemark.common.clock;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.change.Clocks;
import io.tidemark.common.change.Early;
import io.tidemark.common.change.LaneControl;
import io.tidemark.common.change.LaneSignal;
import io.tidemark.common.change.Progress;
import io.tidemark.common.change.SnapshotPhase;
import io.tidemark.common.clock.WallClock.Rest;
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
 * The rules of the clock, for the lanes of a table that one subtask reads.
 *
 * <p>The table's clock is always the lowest of all its lanes' clocks. Rows move a lane's clock, or
 * marks if it has them; so do the other lanes while it is idle, and the wall clock for the streams
 * that follow it. The {@link Early} times are kept beside the clocks, and never move them. What
 * needs the whole table is decided from the other subtasks' {@link Survey}.
 */
final class TableClock {
    /** A pause in a table's rows after which their writer counts as having stopped. */
    static final Duration LULL = Duration.ofSeconds(5);

    /** How long lanes are paused for one that no subtask reads yet, and perhaps never will. */
    private static final Duration OPENING = Duration.ofSeconds(30);

    /** Each step of the rest times is news for every subtask behind. */
    private static final long REST_STEP_MS = 1_000;

    private final int slots;
    private final StampsAhead[] stamps;
    private final Map<Integer, Lane> restored;
    private final Map<Integer, OpenLane> open = new HashMap<>();
    private final InstantSource time;
    private final long startedMs;
    private final long idleTimeoutMs;
    private final long lullMs;
    private final Idleness idleness;
    private final Quiet quiet;

    private int laneCount;
    private long rows;
    private long snapshotRows;

    /** Whether the row in hand is too far ahead for every stream that has seen it. */
    private boolean allFuture;

    private boolean inputEnded;
    private boolean finished;
    private Survey table = Survey.EMPTY;
    private long snapshotRowMs;
    private long silenceMs;

    /** Rows come in runs from one lane. */
    private @Nullable OpenLane current;

    private int currentId;

    /** Takes a wall clock for each stream. */
    TableClock(
            List<WallClock> walls,
            Duration idleTimeout,
            Map<Integer, Lane> restored,
            InstantSource time) {
        this.slots = walls.size();
        this.stamps =
                walls.stream().map(wall -> new StampsAhead(wall, time)).toArray(StampsAhead[]::new);
        this.restored = new HashMap<>(restored);
        this.time = time;
        this.startedMs = time.millis();
        this.snapshotRowMs = startedMs;
        this.idleTimeoutMs = idleTimeout.toMillis();
        this.lullMs = Math.min(LULL.toMillis(), idleTimeoutMs);
        this.idleness = new Idleness(idleTimeout);
        this.quiet = new Quiet(lullMs, startedMs);
    }

    /** Counts a change, and gives its lane, which has not met it yet. */
    Lane deliver(int id, boolean snapshotRow) {
        if (current == null || currentId != id) {
            current = lane(id);
            currentId = id;
        }
        current.delivered();
        snapshotRows += snapshotRow ? 1 : 0;
        return current.lane();
    }

    /** Takes one stream's time of an inserted or updated row. Slot 0 comes first. */
    void observe(Lane lane, int slot, long timeMs) {
        rows += slot == 0 ? 1 : 0;
        DeferredStamps deferred = requireNonNull(current).deferred();
        long aheadMs = stamps[slot].count(timeMs);
        if (aheadMs == 0) {
            if (lane.observe(slot, timeMs)) {
                quiet.advanced();
                // The lane has a punctual writer, whose rows a stamp of another could overtake.
                deferred.dropAfter(slot, stamps[slot].limitMs() + lullMs);
            }
        } else if (aheadMs <= StampsAhead.MAX_ZONE_MS
                && deferred.add(slot, timeMs)
                && stamps[slot].isPlausible(aheadMs)) {
            quiet.advanced();
        }
        allFuture = aheadMs > lullMs && (slot == 0 || allFuture);
        // A device with a wrong clock may be alone on its lane, which would then hold all others.
        if (allFuture && slot == slots - 1) {
            requireNonNull(current).deliveredInVain();
        }
    }

    void apply(LaneSignal signal) {
        int id = signal.lane();
        switch (signal.kind()) {
            case OPENED -> {
                lane(id);
                laneCount = Math.max(laneCount, (int) signal.value());
            }
            case SNAPSHOT_STARTED -> lane(id).lane().startSnapshot();
            case SNAPSHOT_ENDED -> endSnapshot(lane(id));
            case MARK -> deliver(id, false).follow(signal.value(), slots);
            case EARLY_MARK -> {
                OpenLane lane = lane(id);
                lane.lane().setWriterRest(Clocks.UNSET);
                IntStream.range(0, slots).forEach(slot -> lane.advanceEarly(slot, signal.value()));
            }
            case REST -> {
                lane(id).lane().setWriterRest(signal.value());
                // Rows of a snapshot that were ahead of the writer's mark come after its end.
                lane(id).lane().endUnannouncedSnapshot();
            }
            case CAUGHT_UP -> {
                lane(id).caughtUp();
                followWall(lane(id).lane(), signal.value());
                showEarly(lane(id), quiet.isQuietAt(signal.value()), signal.value());
            }
            case BACKLOG -> lane(id).foundUnread(true);
            case PENDING -> lane(id).foundUnread(false);
            case DRAINED -> drained(lane(id));
            case INPUT_ENDED -> inputEnded = true;
            case WHOLE_TABLE -> {}
        }
    }

    private OpenLane lane(int id) {
        return open.computeIfAbsent(
                id,
                unused ->
                        new OpenLane(
                                Objects.requireNonNullElseGet(restored.remove(id), Lane::new),
                                slots));
    }

    /** The changes that were made during the snapshot are still to come. */
    private void endSnapshot(OpenLane lane) {
        lane.lane().endSnapshot();
        lane.restartWait();
        quiet.advanced();
        silenceMs = 0;
    }

    private void drained(OpenLane lane) {
        long nowMs = time.millis();
        // A reader that keeps up with a snapshot's writer runs dry again and again.
        if (lane.isDry() && table.isComplete() && nowMs - snapshotRowMs >= lullMs) {
            lane.lane().endUnannouncedSnapshot();
        }
        lane.foundDrained(idleness, table.isComplete() ? table.activeClocks() : Clocks.NONE, nowMs);
    }

    private void followWall(Lane lane, long epochMs) {
        // A table that has never delivered has no window to close, and may be about to get its
        // snapshot.
        boolean begun = table.hasHistory() || time.millis() - startedMs >= idleTimeoutMs;
        if (begun && table.isComplete() && !table.inSnapshot()) {
            lane.advance(wallClocks(epochMs));
        }
    }

    private Clocks wallClocks(long epochMs) {
        Clocks clocks = Clocks.NONE;
        for (int slot = 0; slot < slots; slot++) {
            WallClock wall = stamps[slot].wall();
            clocks = wall.movesClock() ? clocks.advance(slot, wall.at(epochMs)) : clocks;
        }
        return clocks;
    }

    /** For a lane that has delivered all that was written before a wall-clock time. */
    private void showEarly(OpenLane lane, boolean isQuiet, long epochMs) {
        if (!table.isComplete() || !table.hasHistory() || table.inSnapshot()) {
            return;
        }
        for (int slot = 0; !lane.lane().isMarked() && slot < slots; slot++) {
            lane.advanceEarly(slot, stamps[slot].earlyClockMs());
            if (finished && stamps[slot].wall().rest() == Rest.WHEN_QUIET_OR_ENDED) {
                // A bounded read finds no lane idle, and would take a busy table's time to stand.
                lane.advanceEarly(slot, table.highestClocks().get(slot));
            }
        }
        if (isQuiet || lane.lane().writerRests()) {
            rest(lane, epochMs);
        }
    }

    private void rest(OpenLane lane, long epochMs) {
        // A silent writer of marks may be holding rows back, without which windows would be wrong.
        boolean complete = !lane.lane().isMarked() || lane.lane().writerRests();
        for (int slot = 0; complete && slot < slots; slot++) {
            Rest rest = stamps[slot].wall().rest();
            if (finished ? rest == Rest.WHEN_QUIET_OR_ENDED : rest != Rest.NEVER) {
                lane.restAt(slot, stamps[slot].tableTimeAt(epochMs - epochMs % REST_STEP_MS));
            }
        }
    }

    /** Takes the table to be at rest, without waiting for a lull. */
    void restNow() {
        open.values().forEach(lane -> rest(lane, time.millis()));
    }

    /**
     * For the one lane of a source that does not report what is unread. It counts as caught up
     * after a lull, or after the idle timeout if it has not delivered yet and may still be
     * connecting.
     *
     * @param waited how long it has been free to deliver since the last call, or zero if it was not
     */
    void inferFromSilence(Duration waited) {
        OpenLane lane = lane(0);
        boolean silent = !waited.isZero() && lane.deliveries() == table.deliveries();
        silenceMs = silent ? silenceMs + waited.toMillis() : 0;
        if (silenceMs >= (lane.deliveries() > 0 ? lullMs : idleTimeoutMs)) {
            followWall(lane.lane(), time.millis());
        }
        showEarly(lane, quiet.isQuietAfter(waited.toMillis()), time.millis());
    }

    /** Looks at the whole table, pauses and resumes lanes, and gives this subtask's own survey. */
    Survey review(Survey others, LaneControl reader) {
        long nowMs = time.millis();
        laneCount = Math.max(laneCount, others.laneCount());
        Survey own = survey(nowMs);
        Survey before = table;
        table = own.and(others);
        if (table.deliveries() != before.deliveries()) {
            idleness.delivered(nowMs);
        }
        if (table.snapshotRows() != before.snapshotRows()) {
            snapshotRowMs = nowMs;
        }
        quiet.review(table.advances(), nowMs);
        reviewStamps();
        boolean opening = !table.isComplete() && nowMs - startedMs < OPENING.toMillis();
        long slowestMs = opening ? Clocks.UNSET : table.slowestMs();
        open.forEach(
                (id, lane) -> {
                    if (lane.keepPaceWith(slowestMs)) {
                        reader.setPaused(id, lane.isPaused());
                    }
                });
        return own;
    }

    private void reviewStamps() {
        for (int slot = 0; slot < slots; slot++) {
            stamps[slot].review(table.stamps(slot), table.rows(), finished);
            for (OpenLane lane : open.values()) {
                lane.lane().observe(slot, lane.deferred().takeUpTo(slot, stamps[slot].limitMs()));
            }
        }
        if (finished) {
            open.values().forEach(lane -> showEarly(lane, true, time.millis()));
        }
    }

    private Survey survey(long nowMs) {
        open.values().forEach(lane -> lane.notePace(nowMs));
        List<Clocks> active =
                open.values().stream()
                        .filter(lane -> !lane.isIdle(idleness, nowMs))
                        .map(lane -> lane.lane().clocks())
                        .toList();
        return new Survey(
                inputEnded ? 1 : 0,
                open.size(),
                laneCount,
                active.size(),
                active.stream().reduce(Clocks::min).orElse(Clocks.NONE),
                lanes().map(Lane::clocks).reduce(Clocks.NONE, Clocks::max),
                (int) open.values().stream().filter(OpenLane::isBehind).count(),
                open.values().stream().mapToLong(OpenLane::awaitedMs).min().orElse(Long.MAX_VALUE),
                lanes().anyMatch(Lane::hasHistory),
                phase() == SnapshotPhase.RUNNING,
                open.values().stream().mapToLong(OpenLane::deliveries).sum(),
                snapshotRows,
                rows,
                quiet.advances(),
                Arrays.stream(stamps).map(StampsAhead::counts).toList());
    }

    /**
     * Whether every lane had been read to its end once, and no snapshot ran, at the last review.
     */
    boolean isReadThrough() {
        return table.lanes() > 0
                && table.isComplete()
                && table.behindLanes() == 0
                && !table.inSnapshot();
    }

    /** Moves one stream's clock in each lane up to that of the table's highest lane. */
    void level(int slot) {
        lanes().forEach(lane -> lane.lift(slot, table.highestClocks().get(slot)));
    }

    /** The whole table, as of the last review. */
    Survey table() {
        return table;
    }

    boolean hasOneLane() {
        return laneCount == 1;
    }

    /** Null while this subtask has no lane to speak for. */
    @Nullable Progress progress(int subtask) {
        if (open.isEmpty()) {
            return null;
        }
        return new Progress(
                subtask,
                open.size(),
                laneCount,
                open.size() >= laneCount,
                phase(),
                lanes().map(Lane::clocks).reduce(Clocks::min).orElseThrow(),
                false,
                open.values().stream().map(OpenLane::early).reduce(Early::min).orElseThrow());
    }

    /** When input ends, no snapshot goes on and nothing is unread. A review must follow. */
    void finish() {
        finished = true;
        lanes().filter(lane -> lane.phase() == SnapshotPhase.RUNNING).forEach(Lane::endSnapshot);
        lanes().forEach(lane -> lane.advance(wallClocks(time.millis())));
    }

    /**
     * @param withUnclaimed whether to add the restored lanes that this subtask does not read
     */
    Map<Integer, Lane> toStore(boolean withUnclaimed) {
        Map<Integer, Lane> lanes = new TreeMap<>(withUnclaimed ? restored : Map.of());
        open.forEach((id, lane) -> lanes.put(id, lane.lane()));
        return lanes;
    }

    private SnapshotPhase phase() {
        return lanes().map(Lane::phase).reduce(SnapshotPhase.NONE, SnapshotPhase::and);
    }

    private Stream<Lane> lanes() {
        return open.values().stream().map(OpenLane::lane);
    }
}
