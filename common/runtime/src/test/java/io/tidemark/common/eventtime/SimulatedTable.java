package io.tidemark.common.eventtime;

import io.tidemark.common.change.SnapshotPhase;
import io.tidemark.common.change.SplitControl;
import io.tidemark.common.change.SplitEvent;
import io.tidemark.common.change.SplitEvent.Kind;
import io.tidemark.common.change.WatermarkEvent;
import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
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
final class SimulatedTable implements SplitControl {
    static final Duration TIMEOUT = Duration.ofMinutes(1);
    static final Duration TICK = EventTimeOperator.PROGRESS_PERIOD;

    /** A stamp that no time zone explains. */
    static final long FUTURE = Long.MAX_VALUE;

    static final WallClock FORCED =
            new WallClock(ZoneOffset.UTC, Duration.ZERO, true, WallClock.Rest.NEVER);

    private static final WallClock PLAIN =
            new WallClock(ZoneOffset.UTC, Duration.ZERO, false, WallClock.Rest.WHEN_QUIET);
    private static final List<String> STREAMS = List.of("plain", "forced");

    private final Kind[] unread;
    private final List<TableClock> readers = new ArrayList<>();
    private final List<SplitProgress> reports = new ArrayList<>();
    private final Set<Integer> paused = new HashSet<>();
    private WatermarkValve valve = new WatermarkValve();
    private Instant now = Instant.parse("2026-01-01T00:00:00Z");

    SimulatedTable(int splits, int subtasks) {
        unread = new Kind[splits];
        Arrays.fill(unread, Kind.DRAINED);
        restore(subtasks);
    }

    void restore(int subtasks) {
        ByteWriter stored = new ByteWriter();
        for (TableClock reader : readers) {
            reader.toStore(false)
                    .forEach((id, split) -> split.write(stored.writeLong(id), STREAMS));
        }
        readers.clear();
        reports.clear();
        paused.clear();
        valve = new WatermarkValve();
        for (int subtask = 0; subtask < subtasks; subtask++) {
            Map<Integer, SplitClock> splits = new HashMap<>();
            for (ByteReader in = new ByteReader(stored.toArray()); in.hasMore(); ) {
                splits.put(in.readInt(), SplitClock.read(in, STREAMS));
            }
            readers.add(new TableClock(List.of(PLAIN, FORCED), TIMEOUT, splits, () -> now));
            reports.add(SplitProgress.EMPTY);
        }
        for (int split = 0; split < unread.length; split++) {
            signal(SplitEvent.opened(split, unread.length));
        }
    }

    void signal(SplitEvent signal) {
        readerOf(signal.split()).apply(signal);
    }

    /** What the split's reader reports from now on. */
    void unread(int split, Kind kind) {
        unread[split] = kind;
    }

    void row(int split, long timeMs) {
        deliver(split, timeMs, false);
    }

    void snapshotRow(int split, long timeMs) {
        deliver(split, timeMs, true);
    }

    private void deliver(int id, long timeMs, boolean snapshotRow) {
        TableClock reader = readerOf(id);
        SplitClock split = reader.deliver(id, snapshotRow);
        split.onChange(snapshotRow);
        reader.observe(0, timeMs);
        reader.observe(1, timeMs);
    }

    void pass(Duration time) {
        pass(time, () -> {});
    }

    void pass(Duration time, Runnable eachTick) {
        for (long left = time.dividedBy(TICK); left > 0; left--) {
            eachTick.run();
            now = now.plus(TICK);
            List<SplitProgress> heard = List.copyOf(reports);
            for (int subtask = 0; subtask < readers.size(); subtask++) {
                review(subtask, heard);
            }
            for (int split = 0; split < unread.length; split++) {
                signal(SplitEvent.of(unread[split], split));
                if (unread[split] == Kind.DRAINED) {
                    signal(SplitEvent.caughtUp(split, nowMs()));
                }
            }
        }
    }

    private void review(int subtask, List<SplitProgress> heard) {
        SplitProgress others =
                IntStream.range(0, heard.size())
                        .filter(other -> other != subtask)
                        .mapToObj(heard::get)
                        .reduce(SplitProgress.EMPTY, SplitProgress::and);
        TableClock reader = readers.get(subtask);
        reports.set(subtask, SplitProgress.fromBytes(reader.review(others, this).toBytes()));
        WatermarkEvent progress = reader.watermark(subtask);
        if (progress != null) {
            valve.accept(progress);
        }
    }

    private TableClock readerOf(int split) {
        return readers.get(split % readers.size());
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

    boolean isPaused(int split) {
        return paused.contains(split);
    }

    @Override
    public void setPaused(int split, boolean pause) {
        if (pause) {
            paused.add(split);
        } else {
            paused.remove(split);
        }
    }

    @Override
    public void setKeptOpen(boolean keptOpen) {
        throw new AssertionError("Only the operator keeps a reader open.");
    }

    @Override
    public void setSuspended(boolean suspended) {
        throw new UnsupportedOperationException("No clock suspends its reader.");
    }
}
