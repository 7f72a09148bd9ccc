package io.tidemark.common.input;

import io.tidemark.common.change.Clocks;
import io.tidemark.common.change.EarlyFireTimes;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.EventSerializer;
import io.tidemark.common.change.SnapshotPhase;
import io.tidemark.common.change.WatermarkEvent;
import io.tidemark.common.eventtime.WatermarkValve;
import io.tidemark.common.runtime.BaseOperator;
import io.tidemark.common.runtime.Initializer;
import java.util.List;
import org.apache.flink.streaming.api.datastream.DataStream;

/**
 * Gives a result the snapshot phase of its inputs, which Flink's joins and aggregates do not pass
 * on. The phases take a way of their own, on which they may overtake rows. So their end is sent on
 * only at the next checkpoint barrier, which has come on every way, behind those rows' results.
 */
public final class SnapshotEndOperator extends BaseOperator<Event, Event> {
    private static final long serialVersionUID = 1L;

    private transient WatermarkValve inputs;
    private transient SnapshotPhase sent;

    private SnapshotEndOperator() {}

    public static DataStream<Event> after(
            DataStream<Event> result, List<ChangeInput> inputs, String uid) {
        DataStream<Event> all =
                new EventFilterOperator(false)
                        .chainedTo(result, uid + "/no-phases", EventSerializer.TYPE);
        for (int i = 0; i < inputs.size(); i++) {
            String own = uid + "/phase-" + i;
            DataStream<Event> phases =
                    new EventFilterOperator(true)
                            .chainedTo(
                                    inputs.get(i).changes(), own + "/only", EventSerializer.TYPE);
            all =
                    all.union(
                            new PhaseOperator(i, inputs.size())
                                    .after(phases, own, EventSerializer.TYPE)
                                    .setParallelism(1));
        }
        return new SnapshotEndOperator()
                .after(all, uid + "/snapshot-end", EventSerializer.TYPE)
                .setParallelism(1);
    }

    @Override
    @Initializer
    public void open() {
        inputs = new WatermarkValve();
        sent = SnapshotPhase.NONE;
    }

    @Override
    protected void process(Event event) {
        begin();
        if (event instanceof WatermarkEvent phase) {
            inputs.accept(phase);
        } else {
            emit(event);
        }
    }

    private void begin() {
        if (sent == SnapshotPhase.NONE) {
            send(SnapshotPhase.RUNNING);
        }
    }

    @Override
    protected void flush() {
        begin();
        if (sent == SnapshotPhase.RUNNING && inputs.snapshot() == SnapshotPhase.ENDED) {
            send(SnapshotPhase.ENDED);
        }
    }

    private void send(SnapshotPhase phase) {
        sent = phase;
        emit(eventOf(phase, 0, 1));
    }

    private static WatermarkEvent eventOf(SnapshotPhase phase, int sender, int senders) {
        return new WatermarkEvent(
                sender, 1, senders, true, phase, Clocks.NONE, false, EarlyFireTimes.NONE);
    }

    /** Passes either the watermarks, or all else. */
    private static final class EventFilterOperator extends BaseOperator<Event, Event> {
        private static final long serialVersionUID = 1L;

        private final boolean watermarks;

        EventFilterOperator(boolean watermarks) {
            this.watermarks = watermarks;
        }

        @Override
        protected void process(Event event) {
            if ((event instanceof WatermarkEvent) == watermarks) {
                emit(event);
            }
        }
    }

    /** Joins the phases of all subtasks of one input. */
    private static final class PhaseOperator extends BaseOperator<Event, Event> {
        private static final long serialVersionUID = 1L;

        private final int input;
        private final int inputCount;
        private transient WatermarkValve valve;

        PhaseOperator(int input, int inputCount) {
            this.input = input;
            this.inputCount = inputCount;
        }

        @Override
        @Initializer
        public void open() {
            valve = new WatermarkValve();
        }

        @Override
        protected void process(Event event) {
            SnapshotPhase before = valve.snapshot();
            if (valve.accept((WatermarkEvent) event) && valve.snapshot() != before) {
                emit(eventOf(valve.snapshot(), input, inputCount));
            }
        }
    }
}
