package io.tidemark.common.connector;

import io.tidemark.common.change.Event;
import io.tidemark.common.mirror.MirrorTable;
import io.tidemark.common.rejects.Rejects;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.flink.streaming.api.datastream.DataStream;

/** What takes the events of a {@link MirrorSource}. */
public interface MirrorSink {
    /** As {@link PreflightCheck#preflight}, for the tables that the source knows ahead. */
    void preflight(List<MirrorTable> tables, Consumer<String> warnings);

    /** Adds the operators that write, with one subtask each. */
    void write(DataStream<Event> events, Rejects rejects, String uid);

    /** As {@link PreflightCheck#footprint}. */
    Footprint footprint();

    /**
     * Connects, and says what may have left rows in a table's copy that its source does not have.
     */
    default Optional<String> keeperOf(String table) {
        return Optional.empty();
    }
}
