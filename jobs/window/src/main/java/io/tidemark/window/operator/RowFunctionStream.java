package io.tidemark.window.operator;

import io.tidemark.common.change.Event;
import io.tidemark.common.change.EventSerializer;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.flink.RowProgram;
import io.tidemark.common.input.JobContext;
import io.tidemark.common.lateness.LateDataFilterSpec;
import io.tidemark.common.state.StateSignature;
import io.tidemark.window.engine.PreviousRows;
import java.io.Serializable;
import org.apache.flink.streaming.api.datastream.DataStream;

/**
 * A planned stream without a window, which compares each row with the previous one.
 *
 * @param lateDataSpec its projection gives the event time, the partition keys and then the inputs
 * @param rows the partition keys, the event time, the inputs and then the lookbacks
 * @param select the select list and the {@code HAVING}, over those
 */
public record RowFunctionStream(
        LateDataFilterSpec lateDataSpec,
        int partitionKeys,
        PreviousRows.Spec lookbacks,
        TableShape rows,
        RowProgram select,
        StateSignature signature)
        implements Serializable {

    /** Adds the stream's operators to a job, and gives the changes of its result. */
    public DataStream<Event> addTo(DataStream<Event> changes, JobContext job, String uid) {
        EntryOperator entries = new EntryOperator(lateDataSpec, partitionKeys, true);
        return job.rejects()
                .of(
                        new RowFunctionOperator(this)
                                .after(
                                        entries.partition(changes, job, uid),
                                        uid + "/previous-rows",
                                        EventSerializer.TYPE));
    }
}
