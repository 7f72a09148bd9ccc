package io.tidemark.cli.topics;

import io.tidemark.cli.topics.SubscriptionException.Code;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.apache.flink.api.common.time.Deadline;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/** Notices new partitions, and the deletion of a topic, of which a consumer would not speak. */
final class TopicWatch {
    private static final Duration PERIOD = Duration.ofSeconds(5);

    private final Brokers brokers;
    private final TopicInfo topic;
    private @Nullable CompletableFuture<TopicDescription> asked;
    private Deadline due = Deadline.fromNow(PERIOD);
    private int partitions;

    TopicWatch(Brokers brokers, TopicInfo topic) {
        this.brokers = brokers;
        this.topic = topic;
        this.partitions = brokers.describeSoon(topic.name()).join().partitions().size();
    }

    /** The topic's partitions as they were last seen. Never waits. */
    int partitions() {
        if (asked == null && due.isOverdue()) {
            asked = brokers.describeSoon(topic.name());
        } else if (asked != null && asked.isDone()) {
            take(asked);
            asked = null;
            due = Deadline.fromNow(PERIOD);
        }
        return partitions;
    }

    private void take(CompletableFuture<TopicDescription> answer) {
        try {
            TopicDescription now = answer.join();
            if (!now.topicId().toString().equals(topic.id())) {
                throw deleted();
            }
            partitions = now.partitions().size();
        } catch (CompletionException e) {
            // Any other failure is the consumer's too, and it knows which to wait out.
            if (e.getCause() instanceof UnknownTopicOrPartitionException) {
                throw deleted();
            }
        }
    }

    private SubscriptionException deleted() {
        return new SubscriptionException(
                Code.POSITION_LOST,
                "topic '"
                        + topic.name()
                        + "' was deleted. Subscribe anew once it has been created again.");
    }
}
