package io.tidemark.common.plan;

import io.tidemark.common.change.Event;
import io.tidemark.common.change.WatermarkEvent;
import io.tidemark.common.syntax.StreamStatement;
import java.util.List;
import java.util.function.Function;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Plans one kind of {@code CREATE STREAM}. Found through {@link java.util.ServiceLoader}. */
public interface StreamPlanner {
    /**
     * A stream's result. Its changes are followed by its watermark, as {@link
     * WatermarkEvent#ofWatermark}.
     *
     * @param rowType the visible columns, and after them the event time unless it is one of them
     * @param timeColumn the event time, as streams that read this one take it
     * @param key the parts of its key, without the sequence column
     * @param changes adds the stream's operators to the job, given the columns chosen as its key
     */
    record Result(
            RowType rowType,
            int visibleColumns,
            int timeColumn,
            List<KeyPart> key,
            @Nullable Sequence sequence,
            Function<List<Integer>, DataStream<Event>> changes) {}

    /**
     * The {@code _wseq} column, which numbers windows that start at one time. A target may omit it.
     *
     * @param appended whether it is the last visible column, and was not selected
     */
    record Sequence(int column, boolean appended) {}

    /**
     * The window or one partition key.
     *
     * @param columns the result columns of which any one identifies it, such as start and end
     * @param wholeSeconds whether it is a time that never has a fraction
     */
    record KeyPart(List<Integer> columns, boolean wholeSeconds) {}

    boolean accepts(StreamStatement stream);

    Result plan(StreamStatement stream, StreamContext input);
}
