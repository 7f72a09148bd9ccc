package io.tidemark.cli.serve;

import io.tidemark.cli.topics.Brokers;
import io.tidemark.cli.topics.KafkaSubscription;
import io.tidemark.cli.topics.SubscriptionException;
import io.tidemark.cli.topics.SubscriptionRequest;
import io.tidemark.cli.topics.TopicInfo;
import io.tidemark.common.script.Secrets;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerConfig;

/** The topics that clients may see: those of {@code CREATE TOPIC}, and the named ones. */
public record ServedTopics(Brokers brokers, Set<String> named, Secrets secrets) {
    /** Small, since a subscriber's memory is one fetch and one frame. */
    private static final Map<String, String> TUNING =
            Map.of(
                    ConsumerConfig.FETCH_MAX_BYTES_CONFIG, "131072",
                    ConsumerConfig.MAX_POLL_RECORDS_CONFIG, "200");

    List<TopicInfo> all() {
        return brokers.topics().stream()
                .filter(topic -> !topic.tables().isEmpty() || named.contains(topic.name()))
                .toList();
    }

    /** A topic that is not served is as unknown as one that does not exist. */
    KafkaSubscription open(SubscriptionRequest request) {
        return new KafkaSubscription(
                brokers,
                Brokers.find(request.topic(), all()),
                request,
                TUNING,
                silence -> {
                    throw silence;
                });
    }

    /** What a client may be told of a failure. */
    String explain(SubscriptionException failure) {
        return secrets.hideIn(String.valueOf(failure.getMessage()));
    }
}
