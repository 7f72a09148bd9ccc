package io.tidemark.common.eventtime;

import io.tidemark.common.change.Clocks;
import io.tidemark.common.change.EarlyFireTimes;
import io.tidemark.common.change.SnapshotPhase;
import io.tidemark.common.change.SplitEvent;
import io.tidemark.common.change.WatermarkEvent;
import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.StoredFormat;
import io.tidemark.common.state.RepairRequest;
import io.tidemark.common.state.UnionState;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.apache.flink.runtime.state.StateInitializationContext;

/**
 * Tracks one subtask's second read of a table, after {@code --rebuild} or {@code --resnapshot}.
 * Until all its splits have been read to their ends, it reports a running snapshot and no clock, so
 * that none of those rows is late.
 *
 * <p>A stream without a stored clock no longer knows which splits were idle. An empty split would
 * keep all its windows open, and the sinks would delete their results as gone. So before the read
 * ends, that stream's clock in every split is aligned with the highest.
 */
final class RereadProgress {
    private static final StoredFormat FORMAT = new StoredFormat("lanes read again", 1);

    private static final StoredFormat UNALIGNED = new StoredFormat("clocks to level", 1);

    private final boolean asked;
    private final boolean holdsClocks;
    private final SplitEvent.Kind end;
    private final UnionState state;
    private final Set<Integer> finished = new TreeSet<>();
    private final Set<Integer> running = new HashSet<>();
    private final UnionState unalignedState;
    private final Set<String> unaligned = new TreeSet<>();

    /** A topic is read through when it has caught up, and any other source with its snapshot. */
    RereadProgress(
            RepairRequest repair,
            boolean singleSplit,
            List<String> streamsWithoutClock,
            StateInitializationContext context)
            throws Exception {
        this.asked = repair.isAsked();
        this.holdsClocks = !repair.heals();
        this.end = singleSplit ? SplitEvent.Kind.SNAPSHOT_ENDED : SplitEvent.Kind.CAUGHT_UP;
        this.state = new UnionState(context, FORMAT);
        this.unalignedState = new UnionState(context, UNALIGNED);
        if (repair.claim(context)) {
            unaligned.addAll(singleSplit ? List.of() : streamsWithoutClock);
        } else if (asked) {
            for (ByteReader stored : unalignedState.restored()) {
                while (stored.hasMore()) {
                    unaligned.add(stored.readText());
                }
            }
            for (ByteReader stored : state.restored()) {
                while (stored.hasMore()) {
                    finished.add(stored.readInt());
                }
            }
        }
    }

    void apply(SplitEvent event) {
        if (asked && event.kind() == SplitEvent.Kind.OPENED && !finished.contains(event.split())) {
            running.add(event.split());
        } else if (event.kind() == end && running.remove(event.split())) {
            finished.add(event.split());
        }
    }

    /** Called after each review. */
    void alignIfDue(TableClock clock, List<StreamClock> streams) {
        if (!unaligned.isEmpty() && clock.isReadThrough()) {
            for (int slot = 0; slot < streams.size(); slot++) {
                if (unaligned.contains(streams.get(slot).stream())) {
                    clock.alignWithHighestSplit(slot);
                }
            }
            unaligned.clear();
        }
    }

    boolean isRunning() {
        return !running.isEmpty() || !unaligned.isEmpty();
    }

    /** Whether no row counts as late for now. A healing start judges them as any start does. */
    boolean holdsClocks() {
        return holdsClocks && isRunning();
    }

    void finish() {
        finished.addAll(running);
        running.clear();
        unaligned.clear();
    }

    /** Holds the subtask's watermark back while the table is being read again. */
    WatermarkEvent withhold(WatermarkEvent own) {
        if (!asked) {
            return own;
        }
        return new WatermarkEvent(
                own.sender(),
                own.shares(),
                own.totalShares(),
                own.wholeTable(),
                own.snapshot().and(isRunning() ? SnapshotPhase.RUNNING : SnapshotPhase.ENDED),
                holdsClocks() ? Clocks.NONE : own.clocks(),
                own.isWatermark(),
                holdsClocks() ? EarlyFireTimes.NONE : own.early());
    }

    void save() throws Exception {
        state.store(out -> finished.forEach(out::writeLong));
        unalignedState.store(out -> unaligned.forEach(out::writeText));
    }
}
