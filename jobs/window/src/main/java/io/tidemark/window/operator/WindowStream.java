package io.tidemark.window.operator;

import io.tidemark.common.change.Clocks;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.EventWire;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.feed.JobParts;
import io.tidemark.common.runtime.Definition;
import io.tidemark.common.runtime.Routed;
import io.tidemark.common.runtime.RowProgram;
import io.tidemark.window.engine.WindowSpec;
import java.io.Serializable;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.types.logical.RowType;

/**
 * A planned stream with a window.
 *
 * @param input filters the source's rows, and gives the event time, then the partition keys, then
 *     the aggregates' arguments
 * @param resultType the partition keys, then the aggregates, then start, end and duration
 */
public record WindowStream(
        String name,
        TableShape source,
        RowProgram input,
        int partitionKeys,
        int clockSlot,
        long watermarkMs,
        WindowSpec spec,
        RowType resultType,
        Definition definition,
        boolean closesAtEnd)
        implements Serializable {
    /** Adds the stream's operators to a job, and gives the changes of its windows. */
    public DataStream<Event> addTo(DataStream<Event> changes, JobParts job, String uid) {
        DataStream<Routed<EntryChange>> admitted =
                job.rejects()
                        .of(
                                new AdmitStep(this)
                                        .chainedTo(changes, uid + "/admit", EntryChange.ROUTED));
        return new WindowStep(this)
                .after(Routed.shuffle(admitted), uid + "/windows", EventWire.TYPE);
    }

    long markOf(Clocks clocks) {
        long clock = clocks.get(clockSlot);
        return clock == Clocks.UNSET ? Clocks.UNSET : clock - watermarkMs;
    }
}
