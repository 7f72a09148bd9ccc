package io.tidemark.watermark.operator;

import io.tidemark.common.change.Event;
import io.tidemark.common.change.EventSerializer;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.input.JobContext;
import io.tidemark.common.lateness.LateDataFilterSpec;
import io.tidemark.common.runtime.KeyedRecord;
import io.tidemark.common.state.StateSignature;
import io.tidemark.watermark.order.SentRows;
import java.io.Serializable;
import org.apache.flink.streaming.api.datastream.DataStream;

/**
 * A planned stream without a window.
 *
 * @param lateDataSpec its projection gives the event time, and then the visible columns
 * @param result the visible columns, and after them the event time unless it is one of them
 * @param remembersSentRows whether its options call for {@link SentRows}
 */
public record OrderedStream(
        LateDataFilterSpec lateDataSpec,
        TableShape result,
        boolean remembersSentRows,
        StateSignature signature,
        boolean closesAtEnd)
        implements Serializable {

    /** Adds the stream's operators to a job, and gives the changes of its result. */
    public DataStream<Event> addTo(DataStream<Event> changes, JobContext job, String uid) {
        SortKeyOperator filter = new SortKeyOperator(this);
        DataStream<KeyedRecord<SortInput>> inputs =
                job.rejects().of(filter.chainedTo(changes, uid + "/admit", SortInput.KEYED));
        return new SortOperator(this)
                .after(KeyedRecord.shuffle(inputs), uid + "/sort", EventSerializer.TYPE)
                .setParallelism(1);
    }
}
