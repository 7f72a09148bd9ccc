package io.tidemark.cli.topics;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import io.tidemark.cli.topics.SubscriptionException.Code;
import io.tidemark.common.changelog.kafka.TableMeta;
import io.tidemark.common.error.Causes;
import io.tidemark.common.error.NonRecoverableException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.CommitFailedException;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RebalanceInProgressException;
import org.apache.kafka.common.errors.RetriableException;

/**
 * Reads a topic from the brokers. It sets each partition's start itself, so that {@code from} holds
 * only where there is no offset, and an offset that retention has removed is refused, not skipped.
 */
public final class KafkaSubscription implements Subscription {
    private static final Duration POLL_TIMEOUT = Duration.ofMillis(100);
    private static final Duration COMMIT_TIMEOUT = Duration.ofSeconds(5);

    /** So that a group soon notices a member that was killed, or one that wants to join. */
    private static final Map<String, String> DEFAULTS =
            Map.of(
                    ConsumerConfig.SESSION_TIMEOUT_MS_CONFIG, "10000",
                    ConsumerConfig.HEARTBEAT_INTERVAL_MS_CONFIG, "1000");

    private final Brokers brokers;
    private final TopicInfo topic;
    private final SubscriptionRequest request;
    private final TopicWatch watch;
    private final KafkaConsumer<byte[], byte[]> consumer;
    private final Map<Integer, Long> ends;

    /** The next offset of each partition, also of revoked ones, since they may come back. */
    private final Map<Integer, Long> reached;

    private final Map<Integer, Long> committed = new HashMap<>();
    private final Set<Integer> owned = new TreeSet<>();
    private final Map<Integer, Long> startsAtEnd = new HashMap<>();
    private boolean assigned;
    private boolean paused;
    private Runnable beforeRebalance = () -> {};

    /**
     * Starts to read.
     *
     * @param tuning consumer settings that the user's own override
     * @param whenUnreachable called when the brokers stop answering. Unless it throws, they are
     *     waited for
     */
    public KafkaSubscription(
            Brokers brokers,
            TopicInfo topic,
            SubscriptionRequest request,
            Map<String, String> tuning,
            Consumer<SubscriptionException> whenUnreachable) {
        if (request.topicId() != null && !request.topicId().equals(topic.id())) {
            throw new SubscriptionException(
                    Code.POSITION_LOST,
                    "topic '"
                            + topic.name()
                            + "' is not the one in which the position was taken: it was deleted and"
                            + " created again, or the brokers are others. Start without that"
                            + " position.");
        }
        this.brokers = brokers;
        this.topic = topic;
        this.request = request;
        this.reached = new HashMap<>(request.position());
        this.consumer = brokers.consumer(defaults(tuning), fixed(request));
        try {
            this.watch = new TopicWatch(brokers, topic, whenUnreachable);
            this.ends = byNumber(consumer.endOffsets(all()));
            if (!ends.keySet().containsAll(reached.keySet())) {
                throw new SubscriptionException(
                        Code.BAD_REQUEST,
                        "the position names a partition that topic '%s' lacks. Use 0 to %s."
                                .formatted(topic.name(), ends.size() - 1));
            } else if (request.group() != null) {
                consumer.subscribe(List.of(topic.name()), new Membership());
            } else {
                assignAll(request.from());
            }
        } catch (RuntimeException e) {
            consumer.close(CloseOptions.timeout(Duration.ZERO));
            throw explain(e);
        }
    }

    private Map<String, String> defaults(Map<String, String> tuning) {
        Map<String, String> defaults = new HashMap<>(tuning);
        if (brokers.usesClassicGroups()) {
            defaults.putAll(DEFAULTS);
        }
        return defaults;
    }

    private static Map<String, String> fixed(SubscriptionRequest request) {
        Map<String, String> fixed =
                new HashMap<>(Map.of(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "none"));
        if (request.group() != null) {
            fixed.put(ConsumerConfig.GROUP_ID_CONFIG, request.group());
        }
        return fixed;
    }

    @Override
    public TopicInfo topic() {
        return topic;
    }

    /** Where each partition ended when the subscription began. */
    public Map<Integer, Long> ends() {
        return ends;
    }

    private List<TopicPartition> all() {
        return IntStream.range(0, watch.partitions()).mapToObj(this::partition).toList();
    }

    private void assignAll(SubscriptionRequest.From from) {
        List<TopicPartition> all = all();
        consumer.assign(all);
        seekToStart(
                all.stream().filter(partition -> !owned.contains(partition.partition())).toList(),
                from);
    }

    private void seekToStart(Collection<TopicPartition> partitions, SubscriptionRequest.From from) {
        if (request.group() != null) {
            for (var stored : consumer.committed(Set.copyOf(partitions)).entrySet()) {
                if (stored.getValue() != null) {
                    committed.put(stored.getKey().partition(), stored.getValue().offset());
                    reached.merge(
                            stored.getKey().partition(), stored.getValue().offset(), Math::max);
                }
            }
        }
        List<TopicPartition> fresh =
                partitions.stream()
                        .filter(partition -> !reached.containsKey(partition.partition()))
                        .toList();
        if (!fresh.isEmpty()) {
            if (from == SubscriptionRequest.From.NONE) {
                throw new SubscriptionException(
                        Code.POSITION_LOST,
                        "there is no offset for %s, and 'none' forbids a start without one. Start at the beginning or at the end."
                                .formatted(fresh.get(0)));
            }
            boolean atEnd = from == SubscriptionRequest.From.END;
            Map<Integer, Long> starts =
                    byNumber(atEnd ? consumer.endOffsets(fresh) : consumer.beginningOffsets(fresh));
            reached.putAll(starts);
            if (atEnd && request.group() != null) {
                startsAtEnd.putAll(starts);
            }
        }
        for (TopicPartition partition : partitions) {
            owned.add(partition.partition());
            consumer.seek(partition, requireNonNull(reached.get(partition.partition())));
        }
        assigned = true;
        pauseWhatMustWait();
    }

    private void pauseWhatMustWait() {
        consumer.pause(
                owned.stream()
                        .filter(partition -> paused || isDone(partition))
                        .map(this::partition)
                        .toList());
    }

    private boolean isDone(int partition) {
        return reached.getOrDefault(partition, 0L) >= limit(partition);
    }

    private long limit(int partition) {
        return request.untilEnd() ? ends.getOrDefault(partition, 0L) : Long.MAX_VALUE;
    }

    @Override
    public MessageBatch poll(Runnable beforeRebalance) {
        this.beforeRebalance = beforeRebalance;
        try {
            if (watch.partitions() > owned.size() && request.group() == null) {
                assignAll(SubscriptionRequest.From.START);
            }
            return take(consumer.poll(paused ? Duration.ZERO : POLL_TIMEOUT));
        } catch (KafkaException e) {
            throw explain(e);
        }
    }

    /** Stays in the group, but fetches nothing. */
    public void hold(Runnable beforeRebalance) {
        paused = true;
        pauseWhatMustWait();
        poll(beforeRebalance);
        paused = false;
        consumer.resume(consumer.paused());
        pauseWhatMustWait();
    }

    private MessageBatch take(ConsumerRecords<byte[], byte[]> records) {
        List<MessageBatch.Message> messages = new ArrayList<>(records.count());
        records.nextOffsets()
                .forEach(
                        (partition, next) -> {
                            long limit = limit(partition.partition());
                            for (ConsumerRecord<byte[], byte[]> record :
                                    records.records(partition)) {
                                byte[] value = record.value();
                                if (value == null || record.offset() >= limit) {
                                    continue;
                                }
                                TableMeta meta =
                                        value.length == 0
                                                ? TableMeta.in(record).orElse(null)
                                                : null;
                                if (value.length > 0 || meta != null) {
                                    messages.add(
                                            new MessageBatch.Message(
                                                    record.partition(),
                                                    record.offset(),
                                                    record.key(),
                                                    value,
                                                    meta));
                                }
                            }
                            reached.merge(
                                    partition.partition(),
                                    Math.min(next.offset(), limit),
                                    Math::max);
                        });
        if (request.untilEnd()) {
            pauseWhatMustWait();
        }
        return new MessageBatch(messages, position());
    }

    /** The next offset to read, for each partition that is assigned now. */
    public Map<Integer, Long> position() {
        Map<Integer, Long> position = new TreeMap<>(reached);
        position.keySet().retainAll(owned);
        return position;
    }

    /**
     * Commits the start of a new group that reads from the end, so that a restart skips nothing.
     */
    public void commitStart() {
        if (!startsAtEnd.isEmpty() && commit(startsAtEnd)) {
            startsAtEnd.clear();
        }
    }

    /** Whether all that this member has read is committed. */
    public boolean isCommitted() {
        return committed.entrySet().containsAll(position().entrySet());
    }

    /** The group's offsets, of the partitions that it has now. */
    public Map<Integer, Long> committed() {
        Map<Integer, Long> own = new TreeMap<>(committed);
        own.keySet().retainAll(owned);
        return own;
    }

    @Override
    public boolean commit(Map<Integer, Long> position) {
        if (!assigned) {
            // In a rebalance, it is not yet known whose the partitions are.
            return committed.entrySet().containsAll(position.entrySet());
        }
        Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
        position.forEach(
                (partition, offset) -> {
                    if (owned.contains(partition)
                            && offset > committed.getOrDefault(partition, -1L)) {
                        if (offset > reached.getOrDefault(partition, 0L)) {
                            throw new SubscriptionException(
                                    Code.BAD_REQUEST,
                                    "offset %s of partition %s has not been sent. Acknowledge a position that you were given."
                                            .formatted(offset, partition));
                        }
                        offsets.put(partition(partition), new OffsetAndMetadata(offset));
                    }
                });
        try {
            if (!offsets.isEmpty()) {
                consumer.commitSync(offsets, COMMIT_TIMEOUT);
            }
        } catch (RebalanceInProgressException | CommitFailedException | RetriableException e) {
            return false;
        } catch (KafkaException e) {
            throw explain(e);
        }
        offsets.forEach(
                (partition, offset) -> committed.put(partition.partition(), offset.offset()));
        return true;
    }

    @Override
    public boolean hasEnded() {
        return request.untilEnd() && assigned && owned.stream().allMatch(this::isDone);
    }

    private RuntimeException explain(RuntimeException e) {
        Optional<OffsetOutOfRangeException> lost = Causes.find(e, OffsetOutOfRangeException.class);
        if (lost.isPresent()) {
            String offsets =
                    lost.get().offsetOutOfRangePartitions().entrySet().stream()
                            .map(KafkaSubscription::describe)
                            .collect(joining(", "));
            return new SubscriptionException(
                    Code.POSITION_LOST,
                    "topic '%s' does not hold %s, so messages would be missed. Retention may have removed them."
                                    .formatted(topic.name(), offsets)
                            + " To read what it holds now, start with a new group and without a"
                            + " saved position.");
        }
        // The consumer wraps what its listener throws.
        return Causes.chain(e).stream()
                .filter(
                        cause ->
                                cause instanceof SubscriptionException
                                        || cause instanceof NonRecoverableException)
                .map(RuntimeException.class::cast)
                .findFirst()
                .orElseGet(() -> brokers.explain(e));
    }

    private static String describe(Map.Entry<TopicPartition, Long> offset) {
        return "offset " + offset.getValue() + " of partition " + offset.getKey().partition();
    }

    private TopicPartition partition(int number) {
        return new TopicPartition(topic.name(), number);
    }

    private static Map<Integer, Long> byNumber(Map<TopicPartition, Long> offsets) {
        return offsets.entrySet().stream()
                .collect(toMap(offset -> offset.getKey().partition(), Map.Entry::getValue));
    }

    @Override
    public void close() {
        beforeRebalance = () -> {};
        consumer.close(
                CloseOptions.timeout(request.group() == null ? Duration.ZERO : COMMIT_TIMEOUT));
    }

    private final class Membership implements ConsumerRebalanceListener {
        @Override
        public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
            seekToStart(partitions, request.from());
        }

        @Override
        public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
            beforeRebalance.run();
            onPartitionsLost(partitions);
        }

        @Override
        public void onPartitionsLost(Collection<TopicPartition> partitions) {
            partitions.forEach(partition -> owned.remove(partition.partition()));
            assigned = false;
        }
    }
}
