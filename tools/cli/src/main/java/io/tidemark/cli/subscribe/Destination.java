package io.tidemark.cli.subscribe;

import io.tidemark.cli.topics.SubscriptionRequest;
import io.tidemark.cli.topics.TopicInfo;
import io.tidemark.common.error.NonRecoverableException;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Where lines go. Its methods throw {@link NonRecoverableException} if a write fails. */
interface Destination extends AutoCloseable {
    /** Moves the start of a request past the lines that an earlier run has stored. */
    default SubscriptionRequest resume(SubscriptionRequest request) {
        return request;
    }

    /** The header of the lines that an earlier run has stored. */
    default List<String> header() {
        return List.of();
    }

    /** How often to save, given how often the user wants to commit. */
    default Duration saveInterval(Duration commitInterval) {
        return commitInterval;
    }

    default void begin(TopicInfo topic) {}

    /** Writes and flushes the buffer's lines, and empties it. */
    void write(LineBuffer lines);

    /** Makes the written lines durable, together with the offsets from which to resume. */
    default void save(Map<Integer, Long> position, List<String> header) {}

    @Override
    default void close() throws IOException {}
}
