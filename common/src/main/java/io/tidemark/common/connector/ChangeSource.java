package io.tidemark.common.connector;

import io.tidemark.common.change.Event;
import org.apache.flink.api.connector.source.Source;

/** A table that is read as changes. */
public interface ChangeSource extends Preflight {
    /** The order in which a source delivers. */
    enum Lanes {
        /** One reader delivers everything in order. */
        ONE_READER,
        /** Several readers share a snapshot, and then one of them follows the log. */
        ONE_LOG,
        /** Each partition is in order, and is announced by a {@link LaneSignal}. */
        PARTITIONS
    }

    /** Gives changes, rejects and lane signals. */
    Source<Event, ?, ?> source();

    Lanes lanes();

    /** What is read, without credentials. Saved positions are refused if this has changed. */
    String location();

    /** Whether changes mean something only once the key index has matched them. */
    boolean matchedByKey();

    default boolean insertOnly() {
        return false;
    }
}
