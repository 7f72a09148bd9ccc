package io.tidemark.common.changelog.kafka.sink;

import io.tidemark.common.changelog.kafka.OutgoingRecord;
import io.tidemark.common.changelog.kafka.admin.RemovedRecords;
import io.tidemark.common.changelog.kafka.admin.Topic;
import io.tidemark.common.changelog.kafka.internals.AcknowledgingContext;
import io.tidemark.common.changelog.kafka.internals.StockWriterCloser;
import io.tidemark.common.flink.TaskInternals;
import io.tidemark.common.runtime.OwnEpochs;
import io.tidemark.common.runtime.QuietClose;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.connector.kafka.sink.KafkaCommittable;
import org.apache.flink.connector.kafka.sink.KafkaWriterState;
import org.apache.flink.connector.kafka.sink.TwoPhaseCommittingStatefulSink;
import org.apache.flink.connector.kafka.sink.TwoPhaseCommittingStatefulSink.PrecommittingStatefulSinkWriter;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsResult.ListOffsetsResultInfo;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes some partitions of a topic, and stores their end offsets in each checkpoint. At a restore,
 * a committed record of this writer past those offsets shows that the checkpoint is not the newest.
 * The writer then stops the job, rather than write those records twice.
 */
final class GuardedWriter
        implements PrecommittingStatefulSinkWriter<
                OutgoingRecord, WithOffsets<KafkaWriterState>, PendingTransaction> {
    private static final Logger LOG = LoggerFactory.getLogger(GuardedWriter.class);

    private final TopicWriterSpec spec;
    private final Admin admin;
    private final String topicId;
    private final PartitionFencing fencing;
    private final PrecommittingStatefulSinkWriter<
                    ProducerRecord<byte[], byte[]>, KafkaWriterState, KafkaCommittable>
            stock;
    private final Set<Integer> inTransaction = new HashSet<>();

    private final Map<Integer, Long> ends = new HashMap<>();

    /** The open transaction's records. The producer's thread adds them, until a flush returns. */
    private final Map<Integer, OffsetRanges> landed = new ConcurrentHashMap<>();

    private @Nullable KafkaFuture<Map<TopicPartition, ListOffsetsResultInfo>> askedEnds;

    GuardedWriter(
            TwoPhaseCommittingStatefulSink<
                            ProducerRecord<byte[], byte[]>, KafkaWriterState, KafkaCommittable>
                    sink,
            TopicWriterSpec spec,
            WriterInitContext context,
            Collection<WithOffsets<KafkaWriterState>> restored)
            throws IOException {
        this.spec = spec;
        Topic topic = spec.topic();
        TaskInfo task = context.getTaskInfo();
        int subtasks = task.getNumberOfParallelSubtasks();
        int subtask = task.getIndexOfThisSubtask();
        List<Integer> partitions =
                IntStream.range(0, topic.ensure(spec.keyed()))
                        .filter(partition -> partition % subtasks == subtask)
                        .boxed()
                        .toList();
        admin = Admin.create(topic.properties(Map.of()));
        AutoCloseable opened = null;
        try {
            topicId = topic.id(admin).join().orElseThrow().toString();
            // Before fencing, so that a refused start does not stop an instance that runs.
            refuseIfBehind(restored);
            fencing =
                    new PartitionFencing(
                            admin,
                            spec,
                            partitions,
                            new OwnEpochs(TaskInternals.globalAggregates(context), topicId));
            opened =
                    stock =
                            sink.restoreWriter(
                                    new AcknowledgingContext(context, this::noteLanded),
                                    restored.stream().map(WithOffsets::stock).toList());
            // And again, now that an older instance can commit no more.
            refuseIfBehind(restored);
            noteEnds(Topic.await(askForEnds(partitions)));
            LOG.info(
                    "Writing topic '{}' from offsets {}; the saved state has {}",
                    topic,
                    ends,
                    restored.stream().map(WithOffsets::ends).toList());
        } catch (IOException | RuntimeException e) {
            if (opened != null) {
                StockWriterCloser.close(opened);
            }
            admin.close(Duration.ZERO);
            spec.refuseIfDenied(e);
            throw e;
        }
    }

    private void refuseIfBehind(Collection<WithOffsets<KafkaWriterState>> restored) {
        for (WithOffsets<KafkaWriterState> state : restored) {
            if (spec.replaysIfBehind() || state.ends().isEmpty()) {
                continue;
            } else if (!state.topicId().equals(topicId)) {
                throw spec.refusal(
                        "is not the one that the saved state has written: it was deleted, or the"
                                + " brokers are others. To go on, "
                                + TopicWriterSpec.REPLAY
                                + ". To fill it again, also add --rebuild for the stream that"
                                + " writes it, or --resnapshot for the table that it copies.");
            }
            if (spec.hasCommittedAfter(state.ends())) {
                throw spec.refusal(
                        "has newer commits than the saved state. Restore the newest savepoint,"
                                + " or "
                                + TopicWriterSpec.REPLAY
                                + " to write the changes again.");
            }
            // Each transaction that the state holds has since put a marker behind its records.
            int markers = 1 + Math.max(1, state.stock().getPrecommittedTransactionalIds().size());
            if (state.endsAreCurrent()
                    && !spec.ofRejects()
                    && new RemovedRecords(spec.topic()).followAny(state.ends(), markers)) {
                throw spec.refusal(
                        "was written after the saved state, but retention or compaction has removed"
                                + " that, so the state may not be the newest. Restore the newest"
                                + " savepoint, or "
                                + TopicWriterSpec.REPLAY
                                + " to go on from this one.");
            }
        }
    }

    private KafkaFuture<Map<TopicPartition, ListOffsetsResultInfo>> askForEnds(
            Collection<Integer> partitions) {
        Map<TopicPartition, OffsetSpec> latest = new HashMap<>();
        partitions.forEach(
                partition ->
                        latest.put(
                                new TopicPartition(spec.topic().name(), partition),
                                OffsetSpec.latest()));
        return admin.listOffsets(latest).all();
    }

    private void noteEnds(Map<TopicPartition, ListOffsetsResultInfo> found) {
        found.forEach((place, end) -> ends.merge(place.partition(), end.offset(), Math::max));
    }

    /** Moves the ends past markers and others' records, whose removal then raises no doubt. */
    private void refreshEnds() {
        if (askedEnds == null || askedEnds.isDone()) {
            if (askedEnds != null && !askedEnds.isCompletedExceptionally()) {
                noteEnds(Topic.await(askedEnds));
            }
            askedEnds = askForEnds(ends.keySet());
        }
    }

    private void noteLanded(@Nullable RecordMetadata record) {
        if (record != null && record.hasOffset()) {
            landed.computeIfAbsent(record.partition(), unused -> new OffsetRanges())
                    .add(record.offset());
        }
    }

    @Override
    public void write(OutgoingRecord message, Context context)
            throws IOException, InterruptedException {
        ProducerRecord<byte[], byte[]> record = message.toRecord(spec.topic().name());
        if (inTransaction.add(message.partition())) {
            spec.sign(record);
        }
        try {
            stock.write(record, context);
        } catch (IOException | RuntimeException e) {
            refuseIfSuperseded();
            throw e;
        }
    }

    /** A newer instance that fences this one after the check below aborts the open transaction. */
    @Override
    public void flush(boolean endOfInput) throws IOException, InterruptedException {
        try {
            stock.flush(endOfInput);
        } catch (IOException | RuntimeException e) {
            refuseIfSuperseded();
            throw e;
        }
        refuseIfSuperseded();
    }

    private void refuseIfSuperseded() {
        if (!Thread.currentThread().isInterrupted() && fencing.areLost()) {
            throw spec.superseded();
        }
    }

    @Override
    public Collection<PendingTransaction> prepareCommit() throws IOException, InterruptedException {
        NavigableMap<Integer, OffsetRanges> records = new TreeMap<>(landed);
        records.forEach((partition, offsets) -> ends.put(partition, offsets.end()));
        refreshEnds();
        landed.clear();
        inTransaction.clear();
        return stock.prepareCommit().stream()
                .map(
                        transaction ->
                                new PendingTransaction(
                                        transaction, topicId, records, true, fencing))
                .toList();
    }

    @Override
    public List<WithOffsets<KafkaWriterState>> snapshotState(long checkpointId) throws IOException {
        List<WithOffsets<KafkaWriterState>> states = new ArrayList<>();
        for (KafkaWriterState state : stock.snapshotState(checkpointId)) {
            states.add(
                    new WithOffsets<>(
                            state, topicId, states.isEmpty() ? Map.copyOf(ends) : Map.of(), true));
        }
        return states;
    }

    @Override
    public void close() {
        QuietClose.of(() -> admin.close(Duration.ZERO));
        StockWriterCloser.close(stock);
    }
}
