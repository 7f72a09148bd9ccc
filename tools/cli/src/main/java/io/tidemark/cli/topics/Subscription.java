package io.tidemark.cli.topics;

import java.util.Map;

/** A topic that is being read, by one thread. Its methods throw {@link SubscriptionException}. */
public interface Subscription extends AutoCloseable {
    TopicInfo topic();

    /**
     * Waits a moment for messages.
     *
     * @param beforeRebalance run if the group is about to share out its partitions anew. What is
     *     not committed by then may go to another member too
     */
    MessageBatch poll(Runnable beforeRebalance) throws InterruptedException;

    /**
     * Stores the group's offsets, for the partitions that this member has. False if it could not.
     */
    boolean commit(Map<Integer, Long> position);

    /** Whether a request {@code untilEnd} has been given everything. */
    boolean hasEnded();

    @Override
    void close();
}
