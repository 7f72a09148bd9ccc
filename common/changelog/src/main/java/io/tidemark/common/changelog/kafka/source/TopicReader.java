package io.tidemark.common.changelog.kafka.source;

import io.tidemark.common.change.Event;
import io.tidemark.common.change.SplitControl;
import io.tidemark.common.change.SplitEvent;
import io.tidemark.common.change.SplitEvent.Kind;
import io.tidemark.common.changelog.kafka.admin.Topic;
import io.tidemark.common.changelog.kafka.internals.PartitionReader;
import io.tidemark.common.changelog.kafka.source.TailProbe.Tail;
import io.tidemark.common.connector.SplitEventReader;
import io.tidemark.common.error.Causes;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.metrics.ProgressMetrics;
import io.tidemark.common.runtime.QuietClose;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.flink.api.common.time.Deadline;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplit;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.GroupAuthorizationException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads a subtask's partitions. It reports to the event-time operator which partitions it has and
 * whether each has unread messages, which decides idleness. It also pauses partitions on request.
 */
final class TopicReader extends SplitEventReader<KafkaPartitionSplit> implements SplitControl {
    private static final Logger LOG = LoggerFactory.getLogger(TopicReader.class);
    private static final Duration PROBE_PERIOD = Duration.ofMillis(250);

    /** After so many probes with nothing to read, it looks four times less often. */
    private static final int PROBES_UNTIL_QUIET = 40;

    /** More unread offsets than a reader that keeps up ever has. */
    private static final long BACKLOG_OFFSETS = 1_000;

    /** A reader that has no partition after this long has nothing to read. */
    private static final Duration ASSIGNMENT_TIME = Duration.ofSeconds(10);

    private final PartitionReader partitions;
    private final Topic topic;
    private final boolean bounded;
    private final Supplier<String> remedy;
    private final String group;
    private final TailProbe probe;
    private final ScheduledExecutorService prober =
            Executors.newSingleThreadScheduledExecutor(new ExecutorThreadFactory("tidemark-tail"));

    /** An earlier end of each busy partition. Passing it shows how far the reader has caught up. */
    private final Map<TopicPartition, Tail> awaited = new HashMap<>();

    /** For each partition, the wall time up to which all has been read. */
    private final Map<Integer, Long> caughtUpMs = new ConcurrentHashMap<>();

    private final Deadline assignment = Deadline.fromNow(ASSIGNMENT_TIME);

    private Map<TopicPartition, Long> probedPositions = Map.of();
    private int stillProbes;
    private boolean keptOpen;
    private boolean ended;

    TopicReader(PartitionReader partitions, TopicSource source, MetricGroup metrics) {
        super(partitions);
        metrics.gauge(ProgressMetrics.READ_UP_TO, this::readUpToMs);
        this.partitions = partitions;
        this.topic = source.topic();
        this.bounded = source.bounded();
        this.remedy = source::remedyForLostOffsets;
        this.group = source.group();
        this.probe = new TailProbe(topic);
    }

    @Override
    public void start() {
        super.start();
        runInTaskThread(output -> output.collect(this));
        probeSoon();
    }

    @Override
    public void addSplits(List<KafkaPartitionSplit> splits) {
        int count = topic.partitionCount();
        for (KafkaPartitionSplit split : splits) {
            caughtUpMs.putIfAbsent(split.getPartition(), 0L);
            emitEvent(
                    SplitEvent.opened(
                            split.getPartition(), Math.max(count, split.getPartition() + 1)));
        }
        super.addSplits(splits);
    }

    private long readUpToMs() {
        return caughtUpMs.values().stream()
                .min(Long::compare)
                .orElse(assignment.isOverdue() ? System.currentTimeMillis() : 0);
    }

    private void probeSoon() {
        // A bounded partition has a backlog until it is finished, whatever is written meanwhile.
        Map<TopicPartition, Long> positions = bounded ? Map.of() : partitions.positions();
        stillProbes =
                !positions.isEmpty() && positions.equals(probedPositions) && awaited.isEmpty()
                        ? Math.min(stillProbes + 1, PROBES_UNTIL_QUIET)
                        : 0;
        probedPositions = positions;
        var unused =
                prober.schedule(
                        () -> {
                            Map<TopicPartition, Tail> tails = findTails(positions);
                            runInTaskThread(output -> report(tails, output));
                        },
                        PROBE_PERIOD.toMillis() * (stillProbes == PROBES_UNTIL_QUIET ? 4 : 1),
                        TimeUnit.MILLISECONDS);
    }

    private Map<TopicPartition, Tail> findTails(Map<TopicPartition, Long> positions) {
        try {
            return positions.isEmpty() ? Map.of() : probe.findTails(positions);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (ExecutionException | RuntimeException e) {
            if (!prober.isShutdown()) {
                LOG.warn(
                        "Cannot find the end of topic '{}', so no partition counts as idle: {}",
                        topic,
                        Causes.describe(e));
            }
        }
        return Map.of();
    }

    private void report(Map<TopicPartition, Tail> tails, ReaderOutput<Event> output) {
        partitions
                .positions()
                .forEach(
                        (partition, position) -> {
                            Tail tail = tails.get(partition);
                            if (tail != null) {
                                report(partition, position, tail, output);
                            } else {
                                Kind unread = bounded ? Kind.BACKLOG : Kind.PENDING;
                                output.collect(SplitEvent.of(unread, partition.partition()));
                            }
                        });
        for (TopicPartition partition : partitions.finished()) {
            caughtUpMs.put(partition.partition(), System.currentTimeMillis());
            output.collect(SplitEvent.of(Kind.DRAINED, partition.partition()));
            output.collect(SplitEvent.caughtUp(partition.partition(), System.currentTimeMillis()));
        }
        probeSoon();
    }

    private void report(
            TopicPartition partition, long position, Tail tail, ReaderOutput<Event> output) {
        int inputSplit = partition.partition();
        long reached = Math.max(position, tail.emptyUntil());
        Tail oldest = awaited.computeIfAbsent(partition, unused -> tail);
        if (reached >= tail.end()) {
            output.collect(SplitEvent.of(Kind.DRAINED, inputSplit));
            oldest = tail;
        } else {
            boolean much = tail.committedEnd() - reached > BACKLOG_OFFSETS;
            output.collect(SplitEvent.of(much ? Kind.BACKLOG : Kind.PENDING, inputSplit));
        }
        if (reached >= oldest.end()) {
            output.collect(new SplitEvent(Kind.REACHED, inputSplit, oldest.end()));
            output.collect(SplitEvent.caughtUp(inputSplit, oldest.seenMs()));
            caughtUpMs.put(inputSplit, oldest.seenMs());
            awaited.remove(partition);
        }
    }

    @Override
    public void setPaused(int inputSplit, boolean paused) {
        List<String> split =
                List.of(
                        KafkaPartitionSplit.toSplitId(
                                new TopicPartition(topic.name(), inputSplit)));
        partitions.pauseOrResumeSplits(paused ? split : List.of(), paused ? List.of() : split);
    }

    @Override
    public void setKeptOpen(boolean keptOpen) {
        this.keptOpen = keptOpen;
        wake();
    }

    @Override
    public InputStatus pollNext(ReaderOutput<Event> output) throws Exception {
        InputStatus status = pollOrRefuse(output);
        if (status != InputStatus.END_OF_INPUT) {
            return status;
        }
        if (!ended) {
            ended = true;
            output.collect(SplitEvent.of(Kind.INPUT_ENDED, 0));
        }
        return keptOpen ? InputStatus.NOTHING_AVAILABLE : status;
    }

    private InputStatus pollOrRefuse(ReaderOutput<Event> output) throws Exception {
        try {
            return super.pollNext(output);
        } catch (RuntimeException e) {
            if (Causes.find(e, GroupAuthorizationException.class).isPresent()) {
                topic.acls().refuseGroup(group);
            }
            if (Causes.find(e, OffsetOutOfRangeException.class).isPresent()) {
                throw new NonRecoverableException(
                        topic.declaredAt()
                                + ": topic '"
                                + topic.name()
                                + "' no longer holds the offsets at which this job stopped, so"
                                + " changes would be missed. Retention removed them, or the topic"
                                + " was deleted and created again. "
                                + remedy.get());
            }
            throw e;
        }
    }

    @Override
    public void close() {
        prober.shutdownNow();
        super.close();
        QuietClose.of(
                () -> {
                    try (probe) {
                        var unused = prober.awaitTermination(10, TimeUnit.SECONDS);
                    }
                });
    }
}
