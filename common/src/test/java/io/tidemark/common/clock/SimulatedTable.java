package io.tidemark.common.clock;

import io.tidemark.common.bytes.ByteReader;
import io.tidemark.common.bytes.ByteWriter;
import io.tidemark.common.change.LaneControl;
import io.tidemark.common.change.LaneSignal;
import io.tidemark.common.change.LaneSignal.Kind;
import io.tidemark.common.change.Progress;
import io.tidemark.common.change.SnapshotPhase;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * A table's readers, under a wall clock that the test moves. Two streams read it, of which the
 * second follows the wall. As in a job, each reader hears of the others a tick late.
 */
final class SimulatedTable implements LaneControl {
    static final Duration TIMEOUT = Duration.ofMinutes(1);
    static final Duration TICK = ClockStep.PROGRESS_PERIOD;

    /** A stamp that no time zone explains. */
    static final long FUTURE = Long.MAX_VALUE;

    static final WallClock FORCED =
            new WallClock(ZoneOffset.UTC, Duration.ZERO, true, WallClock.Rest.NEVER);

    private static final WallClock PLAIN =
            new WallClock(ZoneOffset.UTC, Duration.ZERO, false, WallClock.Rest.WHEN_QUIET);
    private static final List<String> STREAMS = List.of("plain", "forced");

    private final Kind[] unread;
    private final List<TableClock> readers = new ArrayList<>();
    private final List<Survey> surveys = new ArrayList<>();
    private final Set<Integer> paused = new HashSet<>();
    private ProgressValve valve = new ProgressValve();
    private Instant now = Instant.parse("2026-01-01T00:00:00Z");

    SimulatedTable(int lanes, int subtasks) {
        unread = new Kind[lanes];
        Arrays.fill(unread, Kind.DRAINED);
        restore(subtasks);
    }

    void restore(int subtasks) {
        ByteWriter stored = new ByteWriter();
        for (TableClock reader : readers) {
            reader.toStore(false).forEach((id, lane) -> lane.write(stored.writeLong(id), STREAMS));
        }
        readers.clear();
        surveys.clear();
        paused.clear();
        valve = new ProgressValve();
        for (int subtask = 0; subtask < subtasks; subtask++) {
            Map<Integer, Lane> lanes = new HashMap<>();
            for (ByteReader in = new ByteReader(stored.toArray()); in.hasMore(); ) {
                lanes.put(in.readInt(), Lane.read(in, STREAMS));
            }
            readers.add(new TableClock(List.of(PLAIN, FORCED), TIMEOUT, lanes, () -> now));
            surveys.add(Survey.EMPTY);
        }
        for (int lane = 0; lane < unread.length; lane++) {
            signal(LaneSignal.opened(lane, unread.length));
        }
    }

    void signal(LaneSignal signal) {
        readerOf(signal.lane()).apply(signal);
    }

    /** What the lane's reader reports from now on. */
    void unread(int lane, Kind kind) {
        unread[lane] = kind;
    }

    void row(int lane, long timeMs) {
        deliver(lane, timeMs, false);
    }

    void snapshotRow(int lane, long timeMs) {
        deliver(lane, timeMs, true);
    }

    private void deliver(int id, long timeMs, boolean snapshotRow) {
        TableClock reader = readerOf(id);
        Lane lane = reader.deliver(id, snapshotRow);
        lane.meet(snapshotRow);
        reader.observe(lane, 0, timeMs);
        reader.observe(lane, 1, timeMs);
    }

    void pass(Duration time) {
        pass(time, () -> {});
    }

    void pass(Duration time, Runnable eachTick) {
        for (long left = time.dividedBy(TICK); left > 0; left--) {
            eachTick.run();
            now = now.plus(TICK);
            List<Survey> heard = List.copyOf(surveys);
            for (int subtask = 0; subtask < readers.size(); subtask++) {
                review(subtask, heard);
            }
            for (int lane = 0; lane < unread.length; lane++) {
                signal(LaneSignal.of(unread[lane], lane));
                if (unread[lane] == Kind.DRAINED) {
                    signal(LaneSignal.caughtUp(lane, nowMs()));
                }
            }
        }
    }

    private void review(int subtask, List<Survey> heard) {
        Survey others =
                IntStream.range(0, heard.size())
                        .filter(other -> other != subtask)
                        .mapToObj(heard::get)
                        .reduce(Survey.EMPTY, Survey::and);
        TableClock reader = readers.get(subtask);
        surveys.set(subtask, Survey.fromBytes(reader.review(others, this).toBytes()));
        Progress progress = reader.progress(subtask);
        if (progress != null) {
            valve.accept(progress);
        }
    }

    private TableClock readerOf(int lane) {
        return readers.get(lane % readers.size());
    }

    long nowMs() {
        return now.toEpochMilli();
    }

    long clock() {
        return valve.clocks().get(0);
    }

    long forcedClock() {
        return valve.clocks().get(1);
    }

    long earlyClock() {
        return valve.early().clocks().get(0);
    }

    long restTime() {
        return valve.early().restTimes().get(0);
    }

    SnapshotPhase snapshot() {
        return valve.snapshot();
    }

    boolean isPaused(int lane) {
        return paused.contains(lane);
    }

    @Override
    public void setPaused(int lane, boolean pause) {
        if (pause) {
            paused.add(lane);
        } else {
            paused.remove(lane);
        }
    }

    @Override
    public void setKeptOpen(boolean keptOpen) {
        throw new AssertionError("Only the operator keeps a reader open.");
    }
}
