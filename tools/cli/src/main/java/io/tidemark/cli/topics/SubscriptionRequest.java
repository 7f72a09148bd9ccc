package io.tidemark.cli.topics;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What to read. A partition starts at the later of {@code position} and the group's offset, and at
 * {@code from} if it has neither.
 *
 * @param position for each partition, the offset of the next message to read
 * @param topicId the id of the topic in which {@code position} was taken, if that is known
 */
public record SubscriptionRequest(
        String topic,
        @Nullable String group,
        From from,
        Map<Integer, Long> position,
        @Nullable String topicId,
        boolean untilEnd) {
    /** Where a partition without an offset starts. With {@code NONE} that is an error. */
    public enum From {
        START,
        END,
        NONE
    }

    /** The same request, to go on where a reader has stopped. */
    public SubscriptionRequest resumedAt(Map<Integer, Long> reached, String reachedIn) {
        // Without a group, a partition that has no saved offset is new, so read all of it.
        From rest = group == null && !reached.isEmpty() ? From.START : from;
        return new SubscriptionRequest(
                topic, group, rest, Map.copyOf(reached), reachedIn, untilEnd);
    }
}
