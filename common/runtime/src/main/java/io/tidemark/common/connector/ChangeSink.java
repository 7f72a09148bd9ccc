package io.tidemark.common.connector;

import io.tidemark.common.change.Event;
import io.tidemark.common.mirror.NativeType;
import io.tidemark.common.rejects.Rejects;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.streaming.api.datastream.DataStream;

/** A table that is written as changes. */
public interface ChangeSink extends PreflightCheck {
    /**
     * Whether it needs each update's and delete's whole old row, once. False if the key is enough
     * and repeats do no harm.
     */
    boolean needsBeforeImages();

    /**
     * True if its rows never change, so that a second row with one key is a repeat and not an
     * update.
     */
    default boolean takesEvents() {
        return false;
    }

    /**
     * Reads the sink's rows back for {@code --rebuild}. Empty if they cannot be read, or replaced
     * by key.
     */
    default Optional<SinkScanner> scanner() {
        return Optional.empty();
    }

    /** This sink, recording where its rows come from. Only for one that has a {@link #scanner}. */
    default ChangeSink stamping(Provenance provenance) {
        return this;
    }

    /**
     * This sink, for changes of which each has the row that was last sent for its key, for as long
     * as {@code from} stays the same.
     */
    default ChangeSink takingExactChanges(String from) {
        return this;
    }

    /**
     * This sink, for columns of which some come unchanged from a database and had these types
     * there.
     */
    default ChangeSink withNativeTypes(Map<String, NativeType> types) {
        return this;
    }

    /**
     * Connects, and changes nothing. Empty unless one job has written all rows, and stamped each.
     */
    default Set<SourceStamp> readStamps() {
        return Set.of();
    }

    /**
     * Adds the operators that write. The changes of one key come from one subtask, in order.
     *
     * @param rejects takes the changes that cannot be written
     * @param uid the prefix of the operators' uids
     */
    void write(DataStream<Event> changes, boolean insertOnly, Rejects rejects, String uid);
}
