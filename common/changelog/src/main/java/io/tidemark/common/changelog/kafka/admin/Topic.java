package io.tidemark.common.changelog.kafka.admin;

import io.tidemark.common.changelog.options.ChangelogOptions;
import io.tidemark.common.connector.DeclaredTable;
import io.tidemark.common.error.Causes;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.error.Position;
import io.tidemark.common.error.ScriptException;
import io.tidemark.common.settings.Settings;
import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.flink.api.common.time.Deadline;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.InvalidReplicationFactorException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/**
 * A Kafka topic and the way to its brokers.
 *
 * @param declaredAt where the script names it, for messages
 */
public record Topic(String name, Map<String, String> client, String declaredAt, TopicLayout layout)
        implements Serializable {
    private static final String BROKERS = CommonClientConfigs.BOOTSTRAP_SERVERS_CONFIG;

    /** On a busy machine, a new process may need more than ten seconds to load its client. */
    private static final int PREFLIGHT_TIMEOUT_MS = 30_000;

    public static Topic of(DeclaredTable table) {
        Map<String, String> client = table.settings().kafkaProperties();
        client.putAll(table.properties());
        return forRows(
                table.require(ChangelogOptions.TOPIC),
                client,
                table.positionOf(ChangelogOptions.TOPIC),
                table.settings());
    }

    public static Topic forRows(
            String name, Map<String, String> client, Position declaredAt, Settings settings) {
        if (settings.find(Settings.REJECTS_TOPIC).filter(name::equals).isPresent()) {
            throw declaredAt.error(
                    "topic '%s' takes this job's rejects, so the job cannot also read it or write rows to it. Give '%s' a topic of its own."
                            .formatted(name, Settings.REJECTS_TOPIC.key()));
        }
        return checked(name, client, declaredAt.toString(), settings);
    }

    public static Topic checked(
            String name, Map<String, String> client, String declaredAt, Settings settings) {
        if (name.equals(TopicRegistry.TOPIC) || name.equals(TopicRegistry.TABLES)) {
            throw new ScriptException(
                    declaredAt
                            + ": topic '"
                            + name
                            + "' is Tidemark's own list of topics. Use another name.");
        }
        if (!name.matches("(?!\\.\\.?$)[A-Za-z0-9._-]{1,249}")) {
            throw new ScriptException(
                    "%s: Kafka does not allow the topic name '%s'. Use up to 249 ASCII letters, digits, dots, hyphens and underscores."
                            .formatted(declaredAt, name));
        }
        return new Topic(name, Map.copyOf(client), declaredAt, TopicLayout.of(settings));
    }

    /** The user's client properties on top of the given defaults. */
    public Properties properties(Map<String, String> defaults) {
        Properties properties = new Properties();
        properties.putAll(defaults);
        properties.putAll(client);
        return properties;
    }

    /** The same topic, which gets one partition if it has to be created. */
    public Topic withOnePartition() {
        return new Topic(
                name,
                client,
                declaredAt,
                new TopicLayout(1, layout.replicas(), layout.retention()));
    }

    String brokers() {
        return String.valueOf(client.get(BROKERS));
    }

    /** Another topic on the same brokers. */
    Topic sibling(String other) {
        return new Topic(other, client, declaredAt, layout);
    }

    public TopicAcls acls() {
        return new TopicAcls(this);
    }

    /** Whether the topic exists. Refuses a user who may not read it. */
    public boolean probe() {
        return probe(admin -> acls().checkReader(admin) > 0);
    }

    /** Refuses if the brokers do not answer soon. */
    public boolean probe(Predicate<Admin> question) {
        String timeout = String.valueOf(PREFLIGHT_TIMEOUT_MS);
        Properties properties = properties(Map.of());
        properties.setProperty(CommonClientConfigs.REQUEST_TIMEOUT_MS_CONFIG, timeout);
        properties.setProperty(CommonClientConfigs.DEFAULT_API_TIMEOUT_MS_CONFIG, timeout);
        try (Admin admin = Admin.create(properties)) {
            return question.test(admin);
        } catch (KafkaException | CompletionException e) {
            boolean silent =
                    Causes.find(e, org.apache.kafka.common.errors.TimeoutException.class)
                            .isPresent();
            throw new NonRecoverableException(
                    "%s: cannot use Kafka at %s: %s. Check 'tidemark.kafka' and its properties, and that the brokers run."
                            .formatted(
                                    declaredAt,
                                    client.get(BROKERS),
                                    silent ? "no broker answered" : Causes.describe(e)));
        }
    }

    public int partitionCount() {
        try (Admin admin = Admin.create(properties(Map.of()))) {
            return partitionCount(admin);
        }
    }

    /** Zero if the topic does not exist. */
    int partitionCount(Admin admin) {
        try {
            return await(admin.describeTopics(List.of(name)).allTopicNames())
                    .values()
                    .iterator()
                    .next()
                    .partitions()
                    .size();
        } catch (CompletionException e) {
            if (e.getCause() instanceof UnknownTopicOrPartitionException) {
                return 0;
            }
            throw e;
        }
    }

    /** Empty if the topic does not exist. A topic that is created again gets another id. */
    public Optional<Uuid> id() {
        try (Admin admin = Admin.create(properties(Map.of()))) {
            return id(admin).join();
        }
    }

    /** The same, without waiting. */
    public CompletableFuture<Optional<Uuid>> id(Admin admin) {
        return admin.describeTopics(List.of(name))
                .allTopicNames()
                .toCompletionStage()
                .toCompletableFuture()
                .handle(
                        (topics, failure) -> {
                            if (failure == null) {
                                return Optional.of(topics.values().iterator().next().topicId());
                            } else if (Causes.find(failure, UnknownTopicOrPartitionException.class)
                                    .isPresent()) {
                                return Optional.empty();
                            }
                            throw new CompletionException(failure);
                        });
    }

    /** The size of the largest batch that the topic takes, if the brokers will tell. */
    public Optional<Integer> maxBatchBytes() {
        return config().map(config -> config.get(TopicConfig.MAX_MESSAGE_BYTES_CONFIG))
                .map(entry -> Integer.valueOf(entry.value()));
    }

    /**
     * Whether it keeps the newest row of each key for ever, and every change for as long as a topic
     * that we create.
     */
    public boolean keepsChanges() {
        return config().filter(config -> !expires(config) && !compactsEarly(config)).isPresent();
    }

    private static boolean expires(Config config) {
        return config.get(TopicConfig.CLEANUP_POLICY_CONFIG)
                        .value()
                        .contains(TopicConfig.CLEANUP_POLICY_DELETE)
                && Stream.of(TopicConfig.RETENTION_MS_CONFIG, TopicConfig.RETENTION_BYTES_CONFIG)
                        .anyMatch(limit -> !config.get(limit).value().equals("-1"));
    }

    private static boolean compactsEarly(Config config) {
        return compacts(config)
                && duration(config.get(TopicConfig.MIN_COMPACTION_LAG_MS_CONFIG))
                                .compareTo(TopicLayout.UNCOMPACTED)
                        < 0;
    }

    public boolean isCompacted() {
        return config().filter(Topic::compacts).isPresent();
    }

    private static boolean compacts(Config config) {
        ConfigEntry policy = config.get(TopicConfig.CLEANUP_POLICY_CONFIG);
        return policy != null && policy.value().contains(TopicConfig.CLEANUP_POLICY_COMPACT);
    }

    /**
     * What a compacted topic keeps.
     *
     * @param lag how long every record is kept
     * @param deleteRetention how long a tombstone is kept after that
     */
    public record Compaction(Duration lag, Duration deleteRetention) {}

    /** Empty if it is not compacted, or the brokers will not tell. */
    public Optional<Compaction> compaction() {
        return config().filter(Topic::compacts)
                .map(
                        config ->
                                new Compaction(
                                        duration(
                                                config.get(
                                                        TopicConfig.MIN_COMPACTION_LAG_MS_CONFIG)),
                                        duration(
                                                config.get(
                                                        TopicConfig.DELETE_RETENTION_MS_CONFIG))));
    }

    private static Duration duration(ConfigEntry millis) {
        return Duration.ofMillis(Long.parseLong(millis.value()));
    }

    private Optional<Config> config() {
        ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, name);
        try (Admin admin = Admin.create(properties(Map.of()))) {
            return await(admin.describeConfigs(List.of(resource)).all()).values().stream()
                    .findFirst();
        } catch (CompletionException e) {
            if (e.getCause() instanceof AuthorizationException) {
                return Optional.empty();
            }
            throw e;
        }
    }

    /** Creates the topic if it is missing, and refuses a user who may not be its writer. */
    public int ensure(boolean keyed) {
        try (Admin admin = Admin.create(properties(Map.of()))) {
            int partitions = acls().checkWriter(admin, null);
            if (partitions == 0) {
                partitions = createIfMissing(admin, keyed);
                acls().checkWriter(admin, null);
            }
            return partitions;
        }
    }

    /** Returns the topic's number of partitions. */
    int createIfMissing(Admin admin, boolean keyed) {
        // A new topic takes a moment to show in the brokers' metadata.
        for (Deadline deadline = Deadline.fromNow(Duration.ofMinutes(1));
                deadline.hasTimeLeft();
                LockSupport.parkNanos(50_000_000)) {
            int partitions = partitionCount(admin);
            if (partitions > 0) {
                return partitions;
            }
            create(admin, keyed, true);
        }
        throw new IllegalStateException(
                "Kafka created topic '" + name + "', but does not list it.");
    }

    private void create(Admin admin, boolean keyed, boolean roomy) {
        try {
            await(admin.createTopics(List.of(layout.of(name, keyed, roomy))).all());
        } catch (CompletionException e) {
            if (roomy
                    && (e.getCause() instanceof PolicyViolationException
                            || e.getCause() instanceof InvalidConfigurationException)) {
                // A hosted Kafka may cap the size of a message.
                create(admin, keyed, false);
            } else if (layout.replicas() > 0
                    && e.getCause() instanceof InvalidReplicationFactorException) {
                throw new NonRecoverableException(
                        "%s: cannot create topic '%s' with %s replicas, since fewer brokers run. Lower '%s', or start them."
                                .formatted(
                                        declaredAt,
                                        name,
                                        layout.replicas(),
                                        Settings.TOPIC_REPLICAS.key()));
            } else if (!(e.getCause() instanceof TopicExistsException)) {
                throw e;
            }
        }
    }

    public static <T> T await(KafkaFuture<T> future) {
        return future.toCompletionStage().toCompletableFuture().join();
    }

    /** Leaves out the client's properties, which may hold secrets. */
    @Override
    public String toString() {
        return name;
    }
}
