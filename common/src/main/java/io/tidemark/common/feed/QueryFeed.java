package io.tidemark.common.feed;

import io.tidemark.common.change.Event;
import io.tidemark.common.change.EventWire;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.clock.ClockStep;
import io.tidemark.common.repair.Repair;
import io.tidemark.common.runtime.Definition;
import io.tidemark.common.settings.Settings;
import java.util.function.Supplier;
import org.apache.flink.streaming.api.datastream.DataStream;

/**
 * The input of a stream that reads a join, an aggregate or a stock connector. Such rows have no
 * input partitions and no snapshot, so they pass one subtask, which keeps one clock.
 */
public final class QueryFeed extends ClockedFeed {
    private final Supplier<DataStream<Event>> query;
    private final JobParts job;
    private final String uid;

    public QueryFeed(
            TableShape shape, Supplier<DataStream<Event>> query, JobParts job, String uid) {
        super(shape);
        this.query = query;
        this.job = job;
        this.uid = uid;
    }

    @Override
    protected DataStream<Event> build() {
        return new ClockStep(
                        new Definition("'" + shape().name() + "'", job.name()),
                        clocks(),
                        true,
                        job.settings().get(Settings.IDLE_TIMEOUT),
                        Repair.NONE)
                .after(query.get(), uid + "/clock", EventWire.TYPE)
                .setParallelism(1);
    }
}
