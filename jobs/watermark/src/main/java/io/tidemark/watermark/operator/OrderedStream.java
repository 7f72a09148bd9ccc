package io.tidemark.watermark.operator;

import io.tidemark.common.change.Event;
import io.tidemark.common.change.EventWire;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.feed.JobParts;
import io.tidemark.common.runtime.Definition;
import io.tidemark.common.runtime.Routed;
import io.tidemark.common.stream.Admission;
import io.tidemark.watermark.order.SentRows;
import java.io.Serializable;
import org.apache.flink.streaming.api.datastream.DataStream;

/**
 * A planned stream without a window.
 *
 * @param admission its projection gives the event time, and then the visible columns
 * @param result the visible columns, and after them the event time unless it is one of them
 * @param remembersSentRows whether its options call for {@link SentRows}
 */
public record OrderedStream(
        Admission admission,
        TableShape result,
        boolean remembersSentRows,
        Definition definition,
        boolean closesAtEnd)
        implements Serializable {

    /** Adds the stream's operators to a job, and gives the changes of its result. */
    public DataStream<Event> addTo(DataStream<Event> changes, JobParts job, String uid) {
        DataStream<Routed<Arrival>> arrivals =
                job.rejects()
                        .of(new PlaceStep(this).chainedTo(changes, uid + "/admit", Arrival.ROUTED));
        return new SortStep(this)
                .after(Routed.shuffle(arrivals), uid + "/sort", EventWire.TYPE)
                .setParallelism(1);
    }
}
