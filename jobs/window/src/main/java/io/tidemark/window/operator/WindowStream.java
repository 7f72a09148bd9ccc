package io.tidemark.window.operator;

import io.tidemark.common.change.Event;
import io.tidemark.common.change.EventSerializer;
import io.tidemark.common.input.JobContext;
import io.tidemark.common.lateness.LateDataFilterSpec;
import io.tidemark.common.state.StateSignature;
import io.tidemark.window.engine.PreviousRows;
import io.tidemark.window.engine.WindowSpec;
import java.io.Serializable;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;

/**
 * A planned stream with a window.
 *
 * @param lateDataSpec its projection gives the event time, the partition keys and then the
 *     arguments
 * @param trustsRemovals whether the source retracts only rows that it has delivered
 * @param steps what {@code delta} and {@code increase} add to each entry; null without them
 */
public record WindowStream(
        LateDataFilterSpec lateDataSpec,
        boolean trustsRemovals,
        int partitionKeys,
        PreviousRows.@Nullable Spec steps,
        WindowSpec spec,
        ResultShape result,
        GrowingSelect select,
        StateSignature signature,
        boolean closesAtEnd)
        implements Serializable {

    /** Adds the stream's operators to a job, and gives the changes of its result. */
    public DataStream<Event> addTo(DataStream<Event> changes, JobContext job, String uid) {
        return job.rejects()
                .of(
                        new WindowOperator(this)
                                .after(
                                        entries().partition(changes, job, uid),
                                        uid + "/windows",
                                        EventSerializer.TYPE));
    }

    EntryOperator entries() {
        return new EntryOperator(lateDataSpec, partitionKeys, trustsRemovals);
    }
}
