package io.tidemark.common.changelog.kafka.admin;

import io.tidemark.common.connector.Endpoint;
import io.tidemark.common.connector.Footprint;
import io.tidemark.common.connector.Leftover;
import io.tidemark.common.error.Causes;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.runtime.ResourceNames;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.function.Function;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.GroupIdNotFoundException;

/**
 * What one reader or writer of a topic has on the brokers. A writer's topic goes with its pipeline
 * only if it lies between two of its jobs, or holds its rejects, and nobody else uses it.
 *
 * @param client a reader's consumer group, or the prefix of a writer's transactional ids
 */
public record TopicFootprint(Topic topic, Endpoint.Access access, String declared, String client)
        implements Footprint {
    private Endpoint endpoint() {
        return new Endpoint(
                access, Endpoint.Kind.TOPIC, topic.name(), topic.brokers(), declared, client);
    }

    @Override
    public List<Endpoint> endpoints() {
        return List.of(endpoint());
    }

    @Override
    public List<Leftover> installed(Retired pipeline) {
        List<Leftover> all = new ArrayList<>();
        topic.probe(
                admin ->
                        all.addAll(
                                access == Endpoint.Access.READ
                                        ? ofReader(admin, pipeline)
                                        : ofWriter(admin, pipeline)));
        return all;
    }

    private String place() {
        return "Kafka at " + topic.brokers();
    }

    private List<Leftover> ofReader(Admin admin, Retired pipeline) {
        if (!new TopicUsers(admin, topic, pipeline).groups().contains(client)) {
            return List.of();
        }
        String name = "consumer group " + client;
        return List.of(
                client.startsWith(ResourceNames.PREFIX)
                        ? Leftover.removable(
                                place(),
                                name,
                                () ->
                                        delete(
                                                other ->
                                                        other.deleteConsumerGroups(List.of(client))
                                                                .all()))
                        : Leftover.kept(
                                place(),
                                name,
                                "the script has chosen its name, so others may use it"));
    }

    private List<Leftover> ofWriter(Admin admin, Retired pipeline) {
        List<Leftover> all = new ArrayList<>();
        Optional<String> others = Optional.empty();
        if (topic.partitionCount(admin) > 0) {
            String name = "topic " + topic.name();
            // A reader that has just started has no offsets on the brokers yet.
            others =
                    pipeline.usedHere().test(endpoint())
                            ? Optional.of("another job on this machine uses it")
                            : new TopicUsers(admin, topic, pipeline)
                                    .findOther(access == Endpoint.Access.REJECTS);
            boolean isTarget =
                    access == Endpoint.Access.WRITE
                            && pipeline.endpoints().stream().noneMatch(endpoint()::feeds);
            all.add(
                    isTarget || others.isPresent()
                            ? Leftover.kept(
                                    place(),
                                    name,
                                    others.orElse(
                                            "it is a target, which none of these scripts reads"))
                            : Leftover.removable(
                                    place(),
                                    name,
                                    () ->
                                            delete(
                                                    other ->
                                                            other.deleteTopics(
                                                                            List.of(topic.name()))
                                                                    .all())));
        }
        for (String list : List.of(TopicRegistry.TOPIC, TopicRegistry.TABLES)) {
            Map<String, TopicRegistry.Entry> entries = TopicRegistry.read(topic.sibling(list));
            TopicRegistry.Entry entry = entries.get(topic.name());
            if (others.isEmpty() && entry != null && pipeline.jobs().contains(entry.job())) {
                all.add(
                        Leftover.removable(
                                place(),
                                "the entry of %s in %s, and that list if it is then empty"
                                        .formatted(topic.name(), list),
                                () -> unlist(topic.sibling(list))));
            }
        }
        return all;
    }

    private void unlist(Topic list) {
        if (TopicRegistry.read(list).keySet().equals(Set.of(topic.name()))) {
            delete(admin -> admin.deleteTopics(List.of(list.name())).all());
        } else {
            TopicRegistration.withdraw(list, topic.name());
        }
    }

    private void delete(Function<Admin, KafkaFuture<Void>> request) {
        topic.probe(
                admin -> {
                    try {
                        Topic.await(request.apply(admin));
                    } catch (CompletionException e) {
                        if (e.getCause() instanceof AuthorizationException) {
                            throw new NonRecoverableException(
                                    "%s: Kafka refuses to delete it: %s Give the user the operation Delete there."
                                            .formatted(topic.declaredAt(), Causes.describe(e)));
                        } else if (!(e.getCause() instanceof GroupIdNotFoundException)) {
                            // A group goes with the last topic that it has read.
                            throw e;
                        }
                    }
                    return true;
                });
    }
}
