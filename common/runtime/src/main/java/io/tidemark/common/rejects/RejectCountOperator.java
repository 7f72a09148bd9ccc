package io.tidemark.common.rejects;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.change.Event;
import io.tidemark.common.change.Reject;
import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.StoredFormat;
import io.tidemark.common.runtime.BaseOperator;
import io.tidemark.common.runtime.Initializer;
import io.tidemark.common.state.UnionState;
import java.util.EnumMap;
import java.util.Map;
import org.apache.flink.metrics.Counter;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;

/** Counts a job's rejects by reason. The counts are in state, so none is counted twice. */
final class RejectCountOperator extends BaseOperator<Event, Event> {
    private static final StoredFormat FORMAT = new StoredFormat("reject counts", 1);

    private transient UnionState state;
    private transient Map<Reject.Reason, Counter> counters;
    private transient FirstRejects firsts;

    @Initializer
    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        firsts = new FirstRejects(getRuntimeContext().getJobInfo().getJobId());
        counters = new EnumMap<>(Reject.Reason.class);
        for (Reject.Reason reason : Reject.Reason.values()) {
            counters.put(
                    reason,
                    getMetricGroup().addGroup("reason", reason.text()).counter(Rejects.METRIC));
        }
        state = new UnionState(context, FORMAT);
        for (ByteReader stored : state.restored()) {
            while (stored.hasMore()) {
                counter(Reject.Reason.valueOf(stored.readText())).inc(stored.readLong());
            }
        }
    }

    private Counter counter(Reject.Reason reason) {
        return requireNonNull(counters.get(reason));
    }

    @Override
    protected void process(Event event) {
        Reject reject = (Reject) event;
        firsts.note(reject);
        counter(reject.reason()).inc();
        getRuntimeContext().getLongCounter(Rejects.COUNT).add(1);
        emit(event);
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        state.store(
                out ->
                        counters.forEach(
                                (reason, n) ->
                                        out.writeText(reason.name()).writeLong(n.getCount())));
    }
}
