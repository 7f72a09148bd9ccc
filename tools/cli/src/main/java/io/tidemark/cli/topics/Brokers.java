package io.tidemark.cli.topics;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.tidemark.cli.topics.SubscriptionException.Code;
import io.tidemark.common.changelog.kafka.admin.TopicRegistry;
import io.tidemark.common.error.Causes;
import io.tidemark.common.error.Suggestion;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.api.common.time.Deadline;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.admin.TopicListing;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.GroupAuthorizationException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.jspecify.annotations.Nullable;

/** A Kafka cluster, and the topics that it has. Thread-safe. */
public final class Brokers implements AutoCloseable {
    private static final Duration TIMEOUT = Duration.ofSeconds(10);
    private static final int MAX_NAMES_SHOWN = 50;
    private static final TopicPartition REGISTRY = new TopicPartition(TopicRegistry.TOPIC, 0);

    private final Map<String, String> client;
    private final Admin admin;
    private final Map<String, TopicRegistry.Entry> entries = new HashMap<>();
    private final Map<String, CompletableFuture<TopicDescription>> descriptions =
            new ConcurrentHashMap<>();
    private final Object listingLock = new Object();
    private @Nullable CompletableFuture<Map<String, TopicListing>> listing;
    private long listedNs;
    private @Nullable KafkaConsumer<byte[], byte[]> registry;
    private @Nullable Uuid registryId;

    public Brokers(Map<String, String> client) {
        this.client = Map.copyOf(client);
        Map<String, Object> config = new HashMap<>(client);
        config.put(CommonClientConfigs.REQUEST_TIMEOUT_MS_CONFIG, (int) TIMEOUT.toMillis());
        config.put(CommonClientConfigs.DEFAULT_API_TIMEOUT_MS_CONFIG, (int) TIMEOUT.toMillis());
        try {
            this.admin = Admin.create(config);
        } catch (KafkaException e) {
            throw wrongSettings(e);
        }
    }

    /** Every topic but Kafka's and our own bookkeeping, by name. */
    public List<TopicInfo> topics() {
        try {
            Map<String, TopicListing> listed = new TreeMap<>(list());
            TopicListing own = listed.remove(TopicRegistry.TOPIC);
            Map<String, TopicRegistry.Entry> made =
                    own == null ? Map.of() : readRegistry(own.topicId());
            return listed.values().stream()
                    .map(topic -> describe(topic, made.get(topic.name())))
                    .toList();
        } catch (CompletionException | KafkaException e) {
            throw explain(e);
        }
    }

    /** Lists the topics. Concurrent callers share one request, sent after all of them called. */
    private Map<String, TopicListing> list() {
        long calledNs = System.nanoTime();
        synchronized (listingLock) {
            if (listing == null || listedNs - calledNs <= 0) {
                listedNs = System.nanoTime();
                listing =
                        admin.listTopics()
                                .namesToListings()
                                .toCompletionStage()
                                .toCompletableFuture();
            }
            return listing.join();
        }
    }

    private static TopicInfo describe(TopicListing topic, TopicRegistry.@Nullable Entry entry) {
        String id = topic.topicId().toString();
        return new TopicInfo(
                topic.name(),
                id,
                entry != null && entry.topicId().equals(id) ? entry.tables() : List.of());
    }

    /** Reads the new records of the registry topic. Without the right to, it returns no entries. */
    private synchronized Map<String, TopicRegistry.Entry> readRegistry(Uuid id) {
        if (registry == null) {
            registry =
                    consumer(
                            Map.of(),
                            Map.of(
                                    ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, "10",
                                    ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest"));
            registry.assign(List.of(REGISTRY));
        }
        if (!id.equals(registryId)) {
            registryId = id;
            entries.clear();
            registry.seekToBeginning(List.of(REGISTRY));
        }
        try {
            long end =
                    requireNonNull(registry.endOffsets(List.of(REGISTRY), TIMEOUT).get(REGISTRY));
            for (Deadline deadline = Deadline.fromNow(TIMEOUT);
                    registry.position(REGISTRY, TIMEOUT) < end; ) {
                if (deadline.isOverdue()) {
                    throw new org.apache.kafka.common.errors.TimeoutException();
                }
                registry.poll(Duration.ofMillis(100)).forEach(this::enter);
            }
        } catch (AuthorizationException e) {
            return Map.of();
        }
        return Map.copyOf(entries);
    }

    private void enter(ConsumerRecord<byte[], byte[]> record) {
        if (record.key() != null) {
            entries.compute(
                    new String(record.key(), UTF_8),
                    (name, old) -> TopicRegistry.Entry.parse(record.value()).orElse(null));
        }
    }

    /** The topic of that name, or an error that lists the known ones. */
    public static TopicInfo find(String name, List<TopicInfo> known) {
        return known.stream()
                .filter(topic -> topic.name().equals(name))
                .findFirst()
                .orElseThrow(() -> unknown(name, known.stream().map(TopicInfo::name).toList()));
    }

    private static SubscriptionException unknown(String name, List<String> known) {
        String hint =
                Suggestion.closest(name, known)
                        .map(meant -> "Did you mean '" + meant + "'? ")
                        .orElse("");
        int hidden = known.size() - MAX_NAMES_SHOWN;
        String shown = known.stream().limit(MAX_NAMES_SHOWN).collect(joining(", "));
        String end = hidden > 0 ? ", and " + hidden + " more." : ".";
        String list =
                known.isEmpty()
                        ? "There are none yet. Run a script with CREATE TOPIC."
                        : "The topics are: " + shown + end;
        return new SubscriptionException(
                Code.UNKNOWN_TOPIC, "unknown topic '" + name + "'. " + hint + list);
    }

    /** Under Kafka's newer protocol the brokers set a group's timeouts, and a client may not. */
    boolean usesClassicGroups() {
        return !"consumer".equalsIgnoreCase(client.get(ConsumerConfig.GROUP_PROTOCOL_CONFIG));
    }

    /** Reuses a request in flight, since one for each of hundreds of subscribers would time out. */
    CompletableFuture<TopicDescription> describeAsync(String topic) {
        return descriptions.compute(
                topic,
                (name, last) -> last != null && !last.isDone() ? last : requestDescription(name));
    }

    private CompletableFuture<TopicDescription> requestDescription(String topic) {
        var answers = admin.describeTopics(List.of(topic)).topicNameValues();
        return requireNonNull(answers.get(topic)).toCompletionStage().toCompletableFuture();
    }

    /**
     * A read_committed consumer. The user's settings override {@code defaults}, but not {@code
     * fixed}.
     */
    KafkaConsumer<byte[], byte[]> consumer(
            Map<String, String> defaults, Map<String, String> fixed) {
        Map<String, Object> config = new HashMap<>(defaults);
        // Each client would otherwise register hundreds of JMX beans.
        config.put(ConsumerConfig.METRIC_REPORTER_CLASSES_CONFIG, "");
        config.put(ConsumerConfig.ENABLE_METRICS_PUSH_CONFIG, false);
        config.putAll(client);
        config.putAll(fixed);
        config.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed");
        config.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, false);
        config.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false);
        if (!fixed.containsKey(ConsumerConfig.GROUP_ID_CONFIG)) {
            config.remove(ConsumerConfig.GROUP_INSTANCE_ID_CONFIG);
        }
        try {
            return new KafkaConsumer<>(
                    config, new ByteArrayDeserializer(), new ByteArrayDeserializer());
        } catch (KafkaException e) {
            throw wrongSettings(e);
        }
    }

    private static SubscriptionException wrongSettings(KafkaException e) {
        return new SubscriptionException(
                Code.BAD_REQUEST,
                "Kafka's client refuses its settings: "
                        + Causes.describe(e)
                        + ". Correct them in -D or --config.");
    }

    SubscriptionException explain(RuntimeException e) {
        Optional<String> denied =
                Causes.find(e, GroupAuthorizationException.class)
                        .map(
                                group ->
                                        group.groupId() == null
                                                ? "its group"
                                                : "group '" + group.groupId() + "'");
        if (denied.isEmpty()) {
            denied = Causes.find(e, TopicAuthorizationException.class).map(topic -> "the topic");
        }
        if (denied.isPresent()) {
            return new SubscriptionException(
                    Code.REFUSED,
                    "the Kafka user lacks Read on "
                            + denied.get()
                            + ". Add that ACL, or log in as another user.");
        }
        boolean lasting =
                Causes.find(e, ApiException.class)
                        .filter(cause -> !(cause instanceof RetriableException))
                        .isPresent();
        boolean silent =
                Causes.find(e, org.apache.kafka.common.errors.TimeoutException.class).isPresent();
        return new SubscriptionException(
                lasting ? Code.REFUSED : Code.UNAVAILABLE,
                "cannot use Kafka at %s: %s. Check 'bootstrap.servers' and the credentials, and that the brokers run."
                        .formatted(
                                client.get(CommonClientConfigs.BOOTSTRAP_SERVERS_CONFIG),
                                silent ? "no broker answered" : Causes.describe(e)));
    }

    @Override
    public synchronized void close() {
        admin.close(Duration.ZERO);
        if (registry != null) {
            registry.close(CloseOptions.timeout(Duration.ZERO));
        }
    }
}
