package io.tidemark.cli.topics;

import io.tidemark.cli.topics.SubscriptionException.Code;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import org.apache.flink.api.common.time.Deadline;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/** Polls for what a consumer does not report: new partitions, a deleted topic, lost brokers. */
final class TopicWatch {
    private static final Duration PERIOD = Duration.ofSeconds(5);

    private final Brokers brokers;
    private final TopicInfo topic;
    private final Consumer<SubscriptionException> whenUnreachable;
    private @Nullable CompletableFuture<TopicDescription> asked;
    private Deadline due = Deadline.fromNow(PERIOD);
    private int partitions;
    private boolean unreachable;

    TopicWatch(Brokers brokers, TopicInfo topic, Consumer<SubscriptionException> whenUnreachable) {
        this.brokers = brokers;
        this.whenUnreachable = whenUnreachable;
        this.topic = topic;
        this.partitions = brokers.describeAsync(topic.name()).join().partitions().size();
    }

    /** The topic's partitions as they were last seen. Never waits. */
    int partitions() {
        if (asked == null && due.isOverdue()) {
            asked = brokers.describeAsync(topic.name());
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
            unreachable = false;
        } catch (CompletionException e) {
            if (e.getCause() instanceof UnknownTopicOrPartitionException) {
                throw deleted();
            } else if (!unreachable) {
                unreachable = true;
                whenUnreachable.accept(brokers.explain(e));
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
