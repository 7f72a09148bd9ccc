package io.tidemark.common.changelog.kafka.admin;

import static java.util.stream.Collectors.joining;

import io.tidemark.common.error.Causes;
import io.tidemark.common.error.NonRecoverableException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.DescribeTransactionsOptions;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.TransactionalIdAuthorizationException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.utils.SecurityUtils;
import org.jspecify.annotations.Nullable;

/**
 * Refuses a Kafka user who lacks an ACL that a job needs, and names it. The checks write nothing.
 */
public record TopicAcls(Topic topic) {
    private static final int COORDINATOR_TIMEOUT_MS = 5_000;

    private static final List<AclOperation> READER = List.of(AclOperation.READ);

    /**
     * A writer also reads: it looks for open transactions, and for commits that its state lacks.
     */
    private static final List<AclOperation> WRITER = List.of(AclOperation.READ, AclOperation.WRITE);

    /** {@code selector} is how kafka-acls.sh names the resource. */
    private record Acl(String operation, String resource, String selector) {}

    /** What the brokers tell of the topic. A missing one has no partitions, and hides its ACLs. */
    private record Found(int partitions, List<Acl> lacking) {}

    /** Gives the topic's partitions, or zero if it does not exist. */
    public int checkReader(Admin admin) {
        Found found = describe(admin, READER);
        refuseIfAny(found.lacking);
        return found.partitions;
    }

    /** The same, for a writer. Its transactional ids are checked if their prefix is given. */
    public int checkWriter(Admin admin, @Nullable String idPrefix) {
        Found found = describe(admin, WRITER);
        List<Acl> lacking = new ArrayList<>(found.lacking);
        if (found.partitions == 0 && lacking.isEmpty() && isDenied(rehearseCreation(admin))) {
            lacking.add(onTopic("Create"));
        }
        // Write cannot be tried without harm, but it implies Describe.
        if (idPrefix != null && isDenied(describeTransaction(admin, idPrefix))) {
            lacking.add(onTransactions(idPrefix));
        }
        refuseIfAny(lacking);
        return found.partitions;
    }

    /**
     * For a reader that stores its offsets in this group. Read implies the Describe that is tried.
     */
    public void checkGroup(Admin admin, String group) {
        if (isDenied(
                admin.listConsumerGroupOffsets(
                                group,
                                new ListConsumerGroupOffsetsOptions()
                                        .timeoutMs(COORDINATOR_TIMEOUT_MS))
                        .partitionsToOffsetAndMetadata())) {
            refuseGroup(group);
        }
    }

    public void refuseGroup(String group) {
        refuseIfAny(List.of(new Acl("Read", "group '" + group + "'", "--group " + group)));
    }

    /** Does nothing if a writer has failed for another reason. */
    public void refuseIfDenied(Throwable failure, String idPrefix) {
        if (Causes.find(failure, TransactionalIdAuthorizationException.class).isPresent()) {
            refuseIfAny(List.of(onTransactions(idPrefix)));
        } else if (Causes.find(failure, AuthorizationException.class).isPresent()) {
            topic.probe(admin -> checkWriter(admin, idPrefix) > 0);
        }
    }

    private Found describe(Admin admin, List<AclOperation> needed) {
        try {
            DescribeTopicsOptions options =
                    new DescribeTopicsOptions().includeAuthorizedOperations(true);
            TopicDescription found =
                    Topic.await(
                                    admin.describeTopics(List.of(topic.name()), options)
                                            .allTopicNames())
                            .values()
                            .iterator()
                            .next();
            Set<AclOperation> allowed = found.authorizedOperations();
            // This request needed Describe. A broker that omits even that does not list ACLs.
            boolean listed = allowed != null && allowed.contains(AclOperation.DESCRIBE);
            return new Found(
                    found.partitions().size(), listed ? lacking(needed, allowed) : List.of());
        } catch (CompletionException e) {
            if (e.getCause() instanceof UnknownTopicOrPartitionException) {
                return new Found(0, List.of());
            } else if (e.getCause() instanceof AuthorizationException) {
                // Read and Write each imply Describe.
                return new Found(0, lacking(needed, Set.of()));
            }
            throw e;
        }
    }

    private List<Acl> lacking(List<AclOperation> needed, Set<AclOperation> allowed) {
        return needed.stream()
                .filter(operation -> !allowed.contains(operation))
                .map(operation -> onTopic(SecurityUtils.operationName(operation)))
                .toList();
    }

    private KafkaFuture<?> rehearseCreation(Admin admin) {
        return admin.createTopics(
                        List.of(new NewTopic(topic.name(), Optional.empty(), Optional.empty())),
                        new CreateTopicsOptions().validateOnly(true))
                .all();
    }

    private static KafkaFuture<?> describeTransaction(Admin admin, String idPrefix) {
        return admin.describeTransactions(
                        List.of(idPrefix + "-check"),
                        new DescribeTransactionsOptions().timeoutMs(COORDINATOR_TIMEOUT_MS))
                .all();
    }

    /** Any other failure is left for the job to meet. */
    private static boolean isDenied(KafkaFuture<?> request) {
        try {
            Topic.await(request);
            return false;
        } catch (CompletionException e) {
            return e.getCause() instanceof AuthorizationException;
        }
    }

    private Acl onTopic(String operation) {
        return new Acl(operation, "topic '" + topic.name() + "'", "--topic " + topic.name());
    }

    private static Acl onTransactions(String idPrefix) {
        return new Acl(
                "Write",
                "the transactional ids that start with '" + idPrefix + "'",
                "--transactional-id " + idPrefix + " --resource-pattern-type prefixed");
    }

    private void refuseIfAny(List<Acl> lacking) {
        if (!lacking.isEmpty()) {
            Stream<String> needs =
                    lacking.stream().map(acl -> acl.operation + " on " + acl.resource);
            Stream<String> grants =
                    lacking.stream()
                            .map(acl -> "with --operation " + acl.operation + " " + acl.selector);
            throw new NonRecoverableException(
                    "%s: the job's Kafka user lacks %s. Run kafka-acls.sh --add --allow-principal User:NAME %s."
                            .formatted(
                                    topic.declaredAt(),
                                    needs.collect(joining(", and ")),
                                    grants.collect(joining(", and again "))));
        }
    }
}
