package io.tidemark.common.changelog.kafka.source;

import io.tidemark.common.change.Event;
import io.tidemark.common.change.SplitEvent;
import io.tidemark.common.changelog.kafka.admin.CommittedRecords;
import io.tidemark.common.changelog.kafka.admin.RemovedRecords;
import io.tidemark.common.changelog.kafka.admin.Topic;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.runtime.BaseOperator;
import io.tidemark.common.runtime.Initializer;
import io.tidemark.common.state.RepairRequest;
import io.tidemark.common.state.UnionState;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.api.common.time.Deadline;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.jspecify.annotations.Nullable;

/** Refuses to go on in a compacted topic that may have lost deletes before they were read. */
final class CompactionGuardOperator extends BaseOperator<Event, Event> {
    static final String UID = "/horizon";

    private static final long serialVersionUID = 1L;

    /** A check that finds nothing has read all the old records, so it is not repeated at once. */
    private static final Duration RECHECK = Duration.ofMinutes(10);

    private final TopicSource source;
    private final RepairRequest reread;
    private transient UnionState state;
    private transient ReadHorizon horizon;
    private transient Map<Integer, Deadline> nextChecks;
    private transient Topic.@Nullable Compaction compaction;
    private transient long reached;

    /** Where a bounded reader will stop, and when that was looked up. */
    private transient Map<Integer, Long> stops;

    private transient long stopsMs;

    CompactionGuardOperator(TopicSource source, RepairRequest reread) {
        this.source = source;
        this.reread = reread;
    }

    @Initializer
    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        state = new UnionState(context, ReadHorizon.FORMAT);
        horizon = new ReadHorizon(reread.claim(context) ? List.of() : state.restored());
        nextChecks = new HashMap<>();
        reached = -1;
        stops = Map.of();
    }

    @Override
    protected void process(Event event) {
        if (event instanceof SplitEvent signal) {
            note(signal);
        }
        emit(event);
    }

    private void note(SplitEvent signal) {
        int partition = signal.split();
        switch (signal.kind()) {
            case OPENED -> {
                if (nextChecks.isEmpty()) {
                    compaction = source.topic().compaction().orElse(null);
                    if (compaction != null && source.bounded()) {
                        stopsMs = System.currentTimeMillis();
                        stops = new CommittedRecords(source.topic()).endOffsets();
                    }
                }
                nextChecks.put(partition, Deadline.now());
                check(partition);
                nextChecks.put(partition, Deadline.fromNow(RECHECK));
                horizon.opened(partition, System.currentTimeMillis());
            }
            case BACKLOG -> check(partition);
            case REACHED -> {
                check(partition);
                reached = signal.value();
            }
            case CAUGHT_UP -> {
                if (reached >= 0) {
                    horizon.caughtUp(partition, reached, signal.value());
                    reached = -1;
                }
            }
            default -> {}
        }
    }

    private void check(int partition) {
        Deadline next = nextChecks.get(partition);
        if (compaction == null || next == null || next.hasTimeLeft()) {
            return;
        }
        Map<Integer, Long> overdue =
                horizon.overdue(Set.of(partition), compaction, System.currentTimeMillis());
        if (overdue.isEmpty()) {
            return;
        } else if (new RemovedRecords(source.topic()).mayLieAfter(overdue)) {
            throw new NonRecoverableException(
                    "%s: this job has fallen so far behind in topic '%s' that compaction may have removed deletes which it has not read. Start it with --resnapshot %s."
                            .formatted(
                                    source.topic().declaredAt(),
                                    source.topic().name(),
                                    source.format().table().name()));
        }
        nextChecks.put(partition, Deadline.fromNow(RECHECK));
    }

    @Override
    public void finish() {
        stops.forEach((partition, end) -> horizon.caughtUp(partition, end, stopsMs));
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        state.store(horizon::write);
    }
}
