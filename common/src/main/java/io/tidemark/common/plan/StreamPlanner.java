package io.tidemark.common.plan;

import io.tidemark.common.change.Event;
import io.tidemark.common.syntax.StreamStatement;
import java.util.List;
import java.util.function.Supplier;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.types.logical.RowType;

/** Plans one kind of {@code CREATE STREAM}. Found through {@link java.util.ServiceLoader}. */
public interface StreamPlanner {
    /**
     * A stream's result.
     *
     * @param key the parts of its key
     * @param changes adds the stream's operators to the job, if anything reads it
     */
    record Result(RowType rowType, List<KeyPart> key, Supplier<DataStream<Event>> changes) {}

    /**
     * The window or one partition key.
     *
     * @param columns the columns that each stand for it
     * @param wholeSeconds whether it is a time that never has a fraction
     */
    record KeyPart(List<Integer> columns, boolean wholeSeconds) {}

    boolean accepts(StreamStatement stream);

    Result plan(StreamStatement stream, StreamInput input);
}
