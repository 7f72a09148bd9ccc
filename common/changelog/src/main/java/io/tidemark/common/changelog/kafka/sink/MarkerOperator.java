package io.tidemark.common.changelog.kafka.sink;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.tidemark.common.change.SnapshotPhase;
import io.tidemark.common.change.WatermarkEvent;
import io.tidemark.common.changelog.kafka.Marker;
import io.tidemark.common.changelog.kafka.OutgoingRecord;
import io.tidemark.common.changelog.kafka.StampHeader;
import io.tidemark.common.changelog.kafka.TableMeta;
import io.tidemark.common.connector.Provenance;
import io.tidemark.common.eventtime.WatermarkValve;
import io.tidemark.common.normalize.RowLayouts;
import io.tidemark.common.runtime.BaseOperator;
import io.tidemark.common.runtime.Initializer;
import io.tidemark.common.runtime.KeyedRecord;
import io.tidemark.common.state.Clause;
import io.tidemark.common.state.StateSignature;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.jspecify.annotations.Nullable;

/**
 * Puts markers into each partition that this subtask writes, and headers on its rows. After a
 * restore it repeats the last ones, which changes nothing for a reader.
 *
 * <p>A watermark is written only at the end of a checkpoint, and only if it has moved. Readers
 * could not see it any sooner, since the checkpoint is one transaction.
 */
final class MarkerOperator extends BaseOperator<KeyedRecord<OutgoingRecord>, OutgoingRecord>
        implements StateSignature.Holder {
    private static final long serialVersionUID = 1L;

    private final TopicTable target;
    private final String table;
    private final String job;
    private final @Nullable Provenance provenance;
    private transient Map<Integer, WatermarkValve> valves;
    private transient Map<Integer, DueWatermarks> watermarks;
    private transient ExactCounts exact;
    private transient boolean marked;
    private transient boolean sawRow;
    private transient byte @Nullable [] stamp;
    private transient List<OutgoingRecord> dueMeta;

    MarkerOperator(TopicTable target, String job, @Nullable Provenance provenance) {
        this.provenance = provenance;
        this.target = target;
        this.table = target.shape().name();
        this.job = job;
    }

    @Initializer
    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        int partitions = target.withMeta() || target.exactFrom() != null ? target.ensureTopic() : 0;
        TableMeta meta = TableMeta.of(target.shape());
        // The partition count is part of it, so that an added partition gets the message too.
        String told =
                target.withMeta() ? partitions + " " + new String(meta.toHeader(), UTF_8) : "";
        Map<String, String> restored = signature().with(Clause.META_MESSAGE, told).guard(context);
        dueMeta =
                told.equals(Clause.META_MESSAGE.in(restored))
                        ? List.of()
                        : IntStream.range(0, partitions)
                                .filter(partition -> partition % parallelism() == subtask())
                                .mapToObj(
                                        partition -> meta.toMessage(partition, target.kafkaKeys()))
                                .toList();
        // With more partitions, a key's changes go on in another one.
        exact =
                new ExactCounts(
                        target.shape(),
                        target.exactFrom() == null
                                ? ""
                                : String.join(
                                        "\n",
                                        target.exactFrom(),
                                        RowLayouts.columnsOf(target.shape()),
                                        String.valueOf(partitions)),
                        context);
        valves = new HashMap<>();
        watermarks = new HashMap<>();
    }

    @Override
    public StateSignature signature() {
        return new StateSignature("the writer of '" + table + "'", job)
                .with(Clause.TOPIC, target.topic().name())
                .withEditable(Clause.META_MESSAGE, "", stored -> true);
    }

    private void sendDueMeta() {
        if (!dueMeta.isEmpty()) {
            dueMeta.forEach(this::emit);
            dueMeta = List.of();
        }
    }

    @Override
    protected void process(KeyedRecord<OutgoingRecord> keyed) {
        sendDueMeta();
        WatermarkEvent progress = keyed.progress();
        if (progress == null) {
            OutgoingRecord row = requireNonNull(keyed.value());
            if (row.isGap()) {
                exact.end(row.partition());
                return;
            }
            if (!sawRow && provenance != null) {
                // No sooner, since a topic that the job waits for has no id yet.
                stamp =
                        provenance
                                .find()
                                .map(found -> StampHeader.valueOf(found.stamp()))
                                .orElse(null);
            }
            sawRow = true;
            noteActivity();
            emit(row.with(marked, stamp, exact.next(row)));
            return;
        }
        marked = progress.isWatermark();
        int partition = OutgoingRecord.partitionOf(keyed.key());
        WatermarkValve valve = valves.computeIfAbsent(partition, unused -> new WatermarkValve());
        SnapshotPhase before = valve.snapshot();
        if (valve.accept(progress) && valve.snapshot() != before) {
            emit(
                    Marker.snapshot(table, valve.snapshot() == SnapshotPhase.RUNNING)
                            .toMessage(partition, target.kafkaKeys()));
        }
        if (marked) {
            watermarks.computeIfAbsent(partition, unused -> new DueWatermarks(table)).note(valve);
        }
    }

    @Override
    protected void flush() {
        sendDueMeta();
        watermarks.forEach(
                (partition, due) -> {
                    for (Marker marker : due.take()) {
                        emit(marker.toMessage(partition, target.kafkaKeys()));
                    }
                });
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        exact.save();
    }
}
