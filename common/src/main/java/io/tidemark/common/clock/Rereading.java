package io.tidemark.common.clock;

import io.tidemark.common.bytes.ByteReader;
import io.tidemark.common.bytes.StoredFormat;
import io.tidemark.common.change.Clocks;
import io.tidemark.common.change.Early;
import io.tidemark.common.change.LaneSignal;
import io.tidemark.common.change.Progress;
import io.tidemark.common.change.SnapshotPhase;
import io.tidemark.common.repair.Repair;
import io.tidemark.common.runtime.SharedState;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.apache.flink.runtime.state.StateInitializationContext;

/**
 * How far one subtask has come in reading a table again. Until each of its lanes is read through,
 * it reports a running snapshot and no clock, so that no row of that reading is late.
 *
 * <p>A stream without a stored clock has forgotten which lanes were idle. An empty one would keep
 * all its windows open, and their results would be deleted as gone. So its lanes are levelled
 * before the reading ends.
 */
final class Rereading {
    private static final StoredFormat FORMAT = new StoredFormat("lanes read again", 1);

    private static final StoredFormat UNLEVELLED = new StoredFormat("clocks to level", 1);

    private final boolean asked;
    private final LaneSignal.Kind end;
    private final SharedState state;
    private final Set<Integer> finished = new TreeSet<>();
    private final Set<Integer> running = new HashSet<>();
    private final SharedState unlevelledState;
    private final Set<String> unlevelled = new TreeSet<>();

    /** A topic is read through when it has caught up, and any other source with its snapshot. */
    Rereading(
            Repair repair,
            boolean singleLane,
            List<String> streamsWithoutClock,
            StateInitializationContext context)
            throws Exception {
        this.asked = repair.isAsked();
        this.end = singleLane ? LaneSignal.Kind.SNAPSHOT_ENDED : LaneSignal.Kind.CAUGHT_UP;
        this.state = new SharedState(context, FORMAT);
        this.unlevelledState = new SharedState(context, UNLEVELLED);
        if (repair.claim(context)) {
            unlevelled.addAll(singleLane ? List.of() : streamsWithoutClock);
        } else if (asked) {
            for (ByteReader stored : unlevelledState.restored()) {
                while (stored.hasMore()) {
                    unlevelled.add(stored.readText());
                }
            }
            for (ByteReader stored : state.restored()) {
                while (stored.hasMore()) {
                    finished.add(stored.readInt());
                }
            }
        }
    }

    void apply(LaneSignal signal) {
        if (asked && signal.kind() == LaneSignal.Kind.OPENED && !finished.contains(signal.lane())) {
            running.add(signal.lane());
        } else if (signal.kind() == end && running.remove(signal.lane())) {
            finished.add(signal.lane());
        }
    }

    /** Called after each review. */
    void levelIfDue(TableClock clock, List<StreamClock> streams) {
        if (!unlevelled.isEmpty() && clock.isReadThrough()) {
            for (int slot = 0; slot < streams.size(); slot++) {
                if (unlevelled.contains(streams.get(slot).stream())) {
                    clock.level(slot);
                }
            }
            unlevelled.clear();
        }
    }

    boolean isRunning() {
        return !running.isEmpty() || !unlevelled.isEmpty();
    }

    void finish() {
        finished.addAll(running);
        running.clear();
        unlevelled.clear();
    }

    /** What to report in place of the clock's own progress. */
    Progress cover(Progress own) {
        if (!asked) {
            return own;
        }
        return new Progress(
                own.sender(),
                own.shares(),
                own.totalShares(),
                own.wholeTable(),
                own.snapshot().and(isRunning() ? SnapshotPhase.RUNNING : SnapshotPhase.ENDED),
                isRunning() ? Clocks.NONE : own.clocks(),
                own.isMark(),
                isRunning() ? Early.NONE : own.early());
    }

    void save() throws Exception {
        state.store(out -> finished.forEach(out::writeLong));
        unlevelledState.store(out -> unlevelled.forEach(out::writeText));
    }
}
