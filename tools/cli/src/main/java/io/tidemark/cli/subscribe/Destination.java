package io.tidemark.cli.subscribe;

import io.tidemark.cli.topics.SubscriptionRequest;
import io.tidemark.cli.topics.TopicInfo;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Where lines go. Its methods throw {@link Refusal} if they cannot be written. */
interface Destination extends AutoCloseable {
    /** The request that goes on behind the lines that it already has. */
    default SubscriptionRequest resume(SubscriptionRequest request) {
        return request;
    }

    /** The header above those lines. */
    default List<String> header() {
        return List.of();
    }

    /** How often to save, given how often the user wants to commit. */
    default Duration saveInterval(Duration commitInterval) {
        return commitInterval;
    }

    default void begin(TopicInfo topic) {}

    /** Takes the buffer's lines, and shows them to readers. */
    void write(LineBuffer lines);

    /** Keeps what has been written for good, with the position behind it. */
    default void save(Map<Integer, Long> position, List<String> header) {}

    @Override
    default void close() throws IOException {}
}
