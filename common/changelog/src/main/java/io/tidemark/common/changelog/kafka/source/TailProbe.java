package io.tidemark.common.changelog.kafka.source;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.tidemark.common.changelog.kafka.admin.Topic;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import org.apache.flink.api.common.time.Deadline;
import org.apache.flink.util.IOUtils;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.ListOffsetsResult;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.jspecify.annotations.Nullable;

/**
 * Finds out what is left to read in some partitions. It blocks, and is not thread-safe.
 *
 * <p>Offsets alone do not tell: a commit and an aborted transaction take up offsets that no reader
 * is ever given. So where a reader has stopped short of the end, the probe reads on from there.
 */
final class TailProbe implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofSeconds(5);
    private static final Duration POLL = Duration.ofMillis(50);

    /**
     * The end of a partition.
     *
     * @param seenMs a wall-clock time at which the partition ended at {@code end} or earlier
     * @param emptyUntil the reader has been given every message before this offset
     * @param committedEnd where the first open transaction starts, or else {@code end}
     */
    record Tail(long seenMs, long emptyUntil, long committedEnd, long end) {}

    /** The offsets {@code [from, to)} hold no message. Closed if one is at {@code to}. */
    private record Gap(long from, long to, boolean closed) {}

    private final Topic topic;
    private final Map<TopicPartition, Gap> gaps = new HashMap<>();
    private @Nullable Admin admin;
    private @Nullable KafkaConsumer<byte[], byte[]> consumer;

    TailProbe(Topic topic) {
        this.topic = topic;
    }

    /** Takes, for each partition, the offset after the last message that the reader was given. */
    Map<TopicPartition, Tail> findTails(Map<TopicPartition, Long> positions)
            throws InterruptedException, ExecutionException {
        long nowMs = System.currentTimeMillis();
        ListOffsetsResult committed = ends(positions.keySet(), IsolationLevel.READ_COMMITTED);
        ListOffsetsResult written = ends(positions.keySet(), IsolationLevel.READ_UNCOMMITTED);
        Map<TopicPartition, Long> stalled = new HashMap<>();
        for (Map.Entry<TopicPartition, Long> position : positions.entrySet()) {
            TopicPartition partition = position.getKey();
            long end = committed.partitionResult(partition).get().offset();
            Gap gap = gaps.get(partition);
            if (gap == null || gap.from() != position.getValue()) {
                gaps.put(partition, new Gap(position.getValue(), position.getValue(), false));
            } else if (!gap.closed() && gap.to() < end) {
                stalled.put(partition, end);
            }
        }
        if (!stalled.isEmpty()) {
            widenGaps(stalled);
        }
        Map<TopicPartition, Tail> tails = new HashMap<>();
        for (TopicPartition partition : positions.keySet()) {
            tails.put(
                    partition,
                    new Tail(
                            nowMs,
                            gap(partition).to(),
                            committed.partitionResult(partition).get().offset(),
                            written.partitionResult(partition).get().offset()));
        }
        return tails;
    }

    private ListOffsetsResult ends(Set<TopicPartition> partitions, IsolationLevel isolation) {
        if (admin == null) {
            admin = Admin.create(topic.properties(Map.of()));
        }
        return admin.listOffsets(
                partitions.stream()
                        .collect(toMap(partition -> partition, partition -> OffsetSpec.latest())),
                new ListOffsetsOptions(isolation).timeoutMs((int) PATIENCE.toMillis()));
    }

    /**
     * Reads each partition up to its next message or to the given end, for at most {@link
     * #PATIENCE}.
     */
    private void widenGaps(Map<TopicPartition, Long> ends) {
        KafkaConsumer<byte[], byte[]> scanner = scanner();
        scanner.assign(ends.keySet());
        try {
            ends.keySet().forEach(partition -> scanner.seek(partition, gap(partition).to()));
            Deadline deadline = Deadline.fromNow(PATIENCE);
            while (!ends.isEmpty() && deadline.hasTimeLeft()) {
                ConsumerRecords<byte[], byte[]> found = scanner.poll(POLL);
                for (TopicPartition partition : Set.copyOf(ends.keySet())) {
                    ConsumerRecord<byte[], byte[]> next =
                            found.records(partition).stream().findFirst().orElse(null);
                    long to = next != null ? next.offset() : scanner.position(partition, PATIENCE);
                    gaps.put(partition, new Gap(gap(partition).from(), to, next != null));
                    if (next != null || to >= requireNonNull(ends.get(partition))) {
                        ends.remove(partition);
                        scanner.pause(Set.of(partition));
                    }
                }
            }
        } finally {
            scanner.unsubscribe();
        }
    }

    private Gap gap(TopicPartition partition) {
        return requireNonNull(gaps.get(partition));
    }

    private KafkaConsumer<byte[], byte[]> scanner() {
        if (consumer == null) {
            Properties properties = topic.properties(Map.of());
            properties.remove(ConsumerConfig.GROUP_ID_CONFIG);
            properties.remove(ConsumerConfig.GROUP_INSTANCE_ID_CONFIG);
            properties.putAll(
                    Map.of(
                            ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed",
                            ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, "false",
                            ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, "false",
                            ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest",
                            ConsumerConfig.MAX_POLL_RECORDS_CONFIG, "1",
                            ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, "10"));
            consumer =
                    new KafkaConsumer<>(
                            properties, new ByteArrayDeserializer(), new ByteArrayDeserializer());
        }
        return consumer;
    }

    @Override
    public void close() {
        IOUtils.closeQuietly(consumer);
        if (admin != null) {
            admin.close(Duration.ZERO);
        }
    }
}
