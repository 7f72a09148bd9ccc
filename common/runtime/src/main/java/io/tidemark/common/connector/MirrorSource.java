package io.tidemark.common.connector;

import io.tidemark.common.change.Event;
import io.tidemark.common.mirror.MirrorTable;
import io.tidemark.common.rejects.Rejects;
import java.util.List;
import java.util.Optional;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** A database whose tables are all read, as {@link io.tidemark.common.change.MirrorEvent}s. */
public interface MirrorSource extends PreflightCheck {
    /** Adds the operators that read, with one subtask each. */
    DataStream<Event> read(StreamExecutionEnvironment environment, Rejects rejects, String uid);

    /** Connects, and gives the tables that it can read now. None if it cannot tell ahead. */
    default List<MirrorTable> tables() {
        return List.of();
    }

    /** The topic that it reads, if it reads one. */
    default Optional<String> topicName() {
        return Optional.empty();
    }

    /** The same tables, read once to their end, as {@code verify} needs. Empty for a topic. */
    default Optional<MirrorSource> once() {
        return Optional.empty();
    }
}
