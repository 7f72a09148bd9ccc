package io.tidemark.common.changelog.kafka.admin;

import io.tidemark.common.connector.Endpoint;
import io.tidemark.common.connector.Footprint;
import io.tidemark.common.runtime.ResourceNames;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.GroupListing;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsSpec;
import org.apache.kafka.clients.admin.ListGroupsOptions;
import org.apache.kafka.clients.admin.TransactionListing;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.AuthorizationException;

/** Asks the brokers who uses a topic, beside the jobs of one pipeline. */
record TopicUsers(Admin admin, Topic topic, Footprint.Retired pipeline) {
    List<String> groups() {
        return Topic.await(admin.listGroups(ListGroupsOptions.forConsumerGroups()).all()).stream()
                .map(GroupListing::groupId)
                .sorted()
                .toList();
    }

    /**
     * Says who else does, or may.
     *
     * @param ofRejects whether any job may use it, although it has written nothing yet
     */
    Optional<String> findOther(boolean ofRejects) {
        try {
            return otherReader().or(() -> otherWriter(ofRejects));
        } catch (CompletionException e) {
            if (e.getCause() instanceof AuthorizationException) {
                return Optional.of("this Kafka user may not see who else uses it");
            }
            throw e;
        }
    }

    private List<String> ownClients() {
        return pipeline.endpoints().stream()
                .filter(endpoint -> endpoint.kind() == Endpoint.Kind.TOPIC)
                .map(Endpoint::client)
                .toList();
    }

    private Optional<String> otherReader() {
        Map<String, ListConsumerGroupOffsetsSpec> others = new HashMap<>();
        groups().forEach(group -> others.put(group, new ListConsumerGroupOffsetsSpec()));
        ownClients().forEach(others::remove);
        if (others.isEmpty()) {
            return Optional.empty();
        }
        return Topic.await(admin.listConsumerGroupOffsets(others).all()).entrySet().stream()
                .filter(
                        group ->
                                group.getValue().keySet().stream()
                                        .anyMatch(read -> read.topic().equals(topic.name())))
                .map(group -> "consumer group " + group.getKey() + " reads it")
                .sorted()
                .findFirst();
    }

    private Optional<String> otherWriter(boolean ofRejects) {
        List<String> own = ownClients();
        Set<Long> ownProducers = new HashSet<>();
        boolean hasOtherJobs = false;
        for (TransactionListing writer : Topic.await(admin.listTransactions().all())) {
            if (own.stream().anyMatch(writer.transactionalId()::startsWith)) {
                ownProducers.add(writer.producerId());
            } else {
                hasOtherJobs |= writer.transactionalId().startsWith(ResourceNames.PREFIX);
            }
        }
        List<TopicPartition> partitions =
                IntStream.range(0, topic.partitionCount(admin))
                        .mapToObj(partition -> new TopicPartition(topic.name(), partition))
                        .toList();
        if (Topic.await(admin.describeProducers(partitions).all()).values().stream()
                .flatMap(partition -> partition.activeProducers().stream())
                .anyMatch(producer -> !ownProducers.contains(producer.producerId()))) {
            return Optional.of("another producer has written to it lately");
        }
        return ofRejects && hasOtherJobs
                ? Optional.of("other jobs use these brokers, and may send their rejects there")
                : Optional.empty();
    }
}
