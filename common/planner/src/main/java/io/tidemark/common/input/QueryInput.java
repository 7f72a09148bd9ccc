package io.tidemark.common.input;

import io.tidemark.common.change.Event;
import io.tidemark.common.change.EventSerializer;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.eventtime.EventTimeOperator;
import io.tidemark.common.settings.Settings;
import io.tidemark.common.state.RepairRequest;
import io.tidemark.common.state.StateSignature;
import java.util.function.Supplier;
import org.apache.flink.streaming.api.datastream.DataStream;

/**
 * The input of a stream that reads a join, an aggregate or a stock connector. Such rows have no
 * input partitions and no snapshot, so they pass one subtask, which keeps one clock.
 */
public final class QueryInput extends EventTimeInput {
    private final Supplier<DataStream<Event>> query;
    private final JobContext job;
    private final String uid;

    public QueryInput(
            TableShape shape, Supplier<DataStream<Event>> query, JobContext job, String uid) {
        super(shape);
        this.query = query;
        this.job = job;
        this.uid = uid;
    }

    @Override
    protected DataStream<Event> build() {
        return new EventTimeOperator(
                        shape().name(),
                        new StateSignature("'" + shape().name() + "'", job.name()),
                        clocks(),
                        true,
                        job.settings().get(Settings.IDLE_TIMEOUT),
                        RepairRequest.NONE)
                .after(query.get(), uid + "/clock", EventSerializer.TYPE)
                .setParallelism(1);
    }
}
