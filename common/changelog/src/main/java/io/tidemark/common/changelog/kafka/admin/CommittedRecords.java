package io.tidemark.common.changelog.kafka.admin;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.changelog.kafka.Marker;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.flink.api.common.time.Deadline;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.jspecify.annotations.Nullable;

/** Reads a topic back, to learn what it holds and what became of a writer's transactions. */
public record CommittedRecords(Topic topic) {
    /** What became of the transaction that wrote a record. */
    public enum Fate {
        COMMITTED,
        ABORTED,
        /** It or an earlier transaction has not ended. */
        OPEN,
        /** Retention or compaction has removed the record. */
        FORGOTTEN
    }

    private static final Duration POLL = Duration.ofMillis(50);

    /** The outcome reaches the partitions a moment after the coordinator has decided it. */
    private static final Duration OUTCOME_LAG = Duration.ofSeconds(15);

    private static final Duration PATIENCE = Duration.ofMinutes(1);

    public Fate fateOf(int partition, long offset) {
        TopicPartition place = new TopicPartition(topic.name(), partition);
        try (KafkaConsumer<byte[], byte[]> committed = open(IsolationLevel.READ_COMMITTED);
                KafkaConsumer<byte[], byte[]> all = open(IsolationLevel.READ_UNCOMMITTED)) {
            if (endOf(all, place) <= offset
                    || !finds(all, place, offset, offset + 1, record -> true)) {
                return Fate.FORGOTTEN;
            }
            if (!awaitOutcomes(committed, place, offset + 1)) {
                return Fate.OPEN;
            }
            return finds(committed, place, offset, offset + 1, record -> true)
                    ? Fate.COMMITTED
                    : Fate.ABORTED;
        }
    }

    /** Waits until every transaction that has written these partitions so far has ended. */
    public boolean awaitOutcomes(Collection<Integer> partitions) {
        try (KafkaConsumer<byte[], byte[]> committed = open(IsolationLevel.READ_COMMITTED);
                KafkaConsumer<byte[], byte[]> all = open(IsolationLevel.READ_UNCOMMITTED)) {
            return partitions.stream()
                    .map(partition -> new TopicPartition(topic.name(), partition))
                    .allMatch(place -> awaitOutcomes(committed, place, endOf(all, place)));
        }
    }

    private static boolean awaitOutcomes(
            KafkaConsumer<byte[], byte[]> committed, TopicPartition place, long until) {
        for (Deadline deadline = Deadline.fromNow(OUTCOME_LAG);
                endOf(committed, place) < until;
                LockSupport.parkNanos(POLL.toNanos())) {
            if (deadline.isOverdue()) {
                return false;
            }
        }
        return true;
    }

    /** Gives the records in a range of offsets that the log still has, aborted ones included. */
    public void forEachWritten(
            int partition, long from, long until, Consumer<ConsumerRecord<byte[], byte[]>> reader) {
        try (KafkaConsumer<byte[], byte[]> all = open(IsolationLevel.READ_UNCOMMITTED)) {
            TopicPartition place = new TopicPartition(topic.name(), partition);
            var unused =
                    finds(
                            all,
                            place,
                            from,
                            Math.min(until, endOf(all, place)),
                            record -> {
                                reader.accept(record);
                                return false;
                            });
        }
    }

    /** Whether a committed record that passes the test lies at or after one of these offsets. */
    public boolean hasAnyFrom(
            Map<Integer, Long> offsets, Predicate<ConsumerRecord<byte[], byte[]>> test) {
        return hasAnyFrom(offsets, IsolationLevel.READ_COMMITTED, test);
    }

    /**
     * The same for any record, so that an open transaction hides none that was written after it.
     */
    public boolean hasAnyWrittenFrom(
            Map<Integer, Long> offsets, Predicate<ConsumerRecord<byte[], byte[]>> test) {
        return hasAnyFrom(offsets, IsolationLevel.READ_UNCOMMITTED, test);
    }

    private boolean hasAnyFrom(
            Map<Integer, Long> offsets,
            IsolationLevel isolation,
            Predicate<ConsumerRecord<byte[], byte[]>> test) {
        try (KafkaConsumer<byte[], byte[]> consumer = open(isolation)) {
            for (Map.Entry<Integer, Long> from : offsets.entrySet()) {
                TopicPartition place = new TopicPartition(topic.name(), from.getKey());
                if (finds(consumer, place, from.getValue(), endOf(consumer, place), test)) {
                    return true;
                }
            }
            return false;
        }
    }

    /** The oldest offset that each partition still has. Empty if there is no such topic. */
    public Map<Integer, Long> firstOffsets() {
        return offsets(KafkaConsumer::beginningOffsets);
    }

    public Map<Integer, Long> endOffsets() {
        return offsets(KafkaConsumer::endOffsets);
    }

    private Map<Integer, Long> offsets(
            BiFunction<
                            KafkaConsumer<byte[], byte[]>,
                            List<TopicPartition>,
                            Map<TopicPartition, Long>>
                    lookUp) {
        List<TopicPartition> partitions =
                IntStream.range(0, topic.partitionCount())
                        .mapToObj(partition -> new TopicPartition(topic.name(), partition))
                        .toList();
        try (KafkaConsumer<byte[], byte[]> all = open(IsolationLevel.READ_UNCOMMITTED)) {
            Map<Integer, Long> offsets = new TreeMap<>();
            lookUp.apply(all, partitions)
                    .forEach((place, offset) -> offsets.put(place.partition(), offset));
            return offsets;
        }
    }

    /** Each partition's first offset that was written at or after a time, or else its end. */
    Map<Integer, Long> firstOffsetsSince(Collection<Integer> partitions, Instant time) {
        Map<TopicPartition, Long> times = new HashMap<>();
        partitions.forEach(
                partition ->
                        times.put(
                                new TopicPartition(topic.name(), partition),
                                Math.max(time.toEpochMilli(), 0)));
        try (KafkaConsumer<byte[], byte[]> all = open(IsolationLevel.READ_UNCOMMITTED)) {
            Map<Integer, Long> offsets = new TreeMap<>();
            all.offsetsForTimes(times)
                    .forEach(
                            (place, found) ->
                                    offsets.put(
                                            place.partition(),
                                            found == null ? endOf(all, place) : found.offset()));
            return offsets;
        }
    }

    /** Whether so many offsets in a row hold no record, not even an aborted one. */
    boolean hasGap(int partition, long from, long until, int length) {
        if (until - from < length) {
            return false;
        }
        AtomicLong next = new AtomicLong(from);
        try (KafkaConsumer<byte[], byte[]> all = open(IsolationLevel.READ_UNCOMMITTED)) {
            return finds(
                            all,
                            new TopicPartition(topic.name(), partition),
                            from,
                            until,
                            record ->
                                    record.offset() - next.getAndSet(record.offset() + 1) >= length)
                    || until - next.get() >= length;
        }
    }

    /** Whether no partition has lost its oldest messages. */
    public boolean hasItsStart() {
        return firstOffsets().values().stream().allMatch(first -> first == 0);
    }

    /** Whether each partition that has lost its start has been given every row of a table since. */
    public boolean holdsWholeTable(@Nullable String table) {
        return firstOffsets().entrySet().stream()
                .allMatch(
                        first ->
                                first.getValue() == 0
                                        || hasAnyFrom(
                                                Map.ofEntries(first),
                                                record -> startsWholeTable(record, table)));
    }

    private static boolean startsWholeTable(
            ConsumerRecord<byte[], byte[]> record, @Nullable String table) {
        return Marker.on(record)
                .filter(
                        marker ->
                                marker.type() == Marker.Type.WHOLE
                                        && (table == null || table.equals(marker.table())))
                .isPresent();
    }

    private boolean finds(
            KafkaConsumer<byte[], byte[]> consumer,
            TopicPartition place,
            long from,
            long until,
            Predicate<ConsumerRecord<byte[], byte[]>> test) {
        consumer.assign(List.of(place));
        consumer.seek(place, from);
        Deadline stalled = Deadline.fromNow(PATIENCE);
        for (long position = from; position < until; ) {
            for (ConsumerRecord<byte[], byte[]> record : consumer.poll(POLL)) {
                if (record.offset() < until && test.test(record)) {
                    return true;
                }
            }
            if (consumer.position(place) != position) {
                position = consumer.position(place);
                stalled = Deadline.fromNow(PATIENCE);
            } else if (stalled.isOverdue()) {
                throw new IllegalStateException("Kafka does not deliver partition " + place + ".");
            }
        }
        return false;
    }

    private static long endOf(KafkaConsumer<byte[], byte[]> consumer, TopicPartition place) {
        return requireNonNull(consumer.endOffsets(List.of(place)).get(place));
    }

    /** A consumer that joins no group. */
    public KafkaConsumer<byte[], byte[]> open(IsolationLevel isolation) {
        Properties properties = topic.properties(Map.of());
        properties.remove(ConsumerConfig.GROUP_ID_CONFIG);
        properties.remove(ConsumerConfig.INTERCEPTOR_CLASSES_CONFIG);
        properties.setProperty(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, "false");
        properties.setProperty(ConsumerConfig.ISOLATION_LEVEL_CONFIG, isolation.toString());
        properties.setProperty(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest");
        properties.setProperty(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, "false");
        properties.setProperty(
                ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, String.valueOf(POLL.toMillis()));
        return new KafkaConsumer<>(
                properties, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    }
}
