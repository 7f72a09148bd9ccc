package io.tidemark.window.operator;

import io.tidemark.common.change.Event;
import io.tidemark.common.change.EventWire;
import io.tidemark.common.feed.JobParts;
import io.tidemark.common.runtime.Definition;
import io.tidemark.common.runtime.Routed;
import io.tidemark.common.stream.Admission;
import io.tidemark.window.engine.RowChange;
import io.tidemark.window.engine.WindowSpec;
import java.io.Serializable;
import org.apache.flink.streaming.api.datastream.DataStream;

/**
 * A planned stream with a window.
 *
 * @param admission its projection gives the event time, the partition keys and then the arguments
 * @param trustsRemovals whether a row that is taken back has surely been added, if the stream saw
 *     it all
 */
public record WindowStream(
        Admission admission,
        boolean trustsRemovals,
        int partitionKeys,
        WindowSpec spec,
        ResultShape result,
        GrowingSelect select,
        Definition definition,
        boolean closesAtEnd)
        implements Serializable {

    /** Adds the stream's operators to a job, and gives the changes of its result. */
    public DataStream<Event> addTo(DataStream<Event> changes, JobParts job, String uid) {
        DataStream<Routed<RowChange>> entries =
                job.rejects()
                        .of(
                                new EntryStep(this)
                                        .chainedTo(changes, uid + "/admit", EntryStep.OUTPUT));
        return job.rejects()
                .of(
                        new WindowStep(this)
                                .after(Routed.shuffle(entries), uid + "/windows", EventWire.TYPE));
    }
}
