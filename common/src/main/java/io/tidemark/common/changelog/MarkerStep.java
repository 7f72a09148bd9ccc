package io.tidemark.common.changelog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.tidemark.common.change.Progress;
import io.tidemark.common.change.SnapshotPhase;
import io.tidemark.common.clock.ProgressValve;
import io.tidemark.common.runtime.Definition;
import io.tidemark.common.runtime.Initializer;
import io.tidemark.common.runtime.Routed;
import io.tidemark.common.runtime.Step;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.flink.runtime.state.StateInitializationContext;

/**
 * Puts markers into each partition that this subtask writes. After a restore it repeats the last
 * ones, which changes nothing for a reader.
 *
 * <p>A mark is written only at the end of a checkpoint, and only if it has moved. Readers could not
 * see it any sooner, since the checkpoint is one transaction.
 */
final class MarkerStep extends Step<Routed<Message>, Message> implements Definition.Holder {
    private static final long serialVersionUID = 1L;

    private static final String META = "its meta message";

    private final TopicTable place;
    private final String table;
    private final String job;
    private transient Map<Integer, ProgressValve> valves;
    private transient Map<Integer, DueMarks> marks;
    private transient boolean marked;
    private transient List<Message> dueMeta;

    MarkerStep(TopicTable place, String job) {
        this.place = place;
        this.table = place.shape().name();
        this.job = job;
    }

    @Initializer
    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        int partitions = place.withMeta() ? place.ensureTopic() : 0;
        TableMeta meta = TableMeta.of(place.shape());
        // With the partitions, so that one that was added is told too.
        String told = place.withMeta() ? partitions + " " + new String(meta.toHeader(), UTF_8) : "";
        Map<String, String> restored = definition().with(META, told).guard(context);
        dueMeta =
                told.equals(restored.get(META))
                        ? List.of()
                        : IntStream.range(0, partitions)
                                .filter(partition -> partition % parallelism() == subtask())
                                .mapToObj(partition -> meta.toMessage(partition, place.kafkaKeys()))
                                .toList();
        valves = new HashMap<>();
        marks = new HashMap<>();
    }

    @Override
    public Definition definition() {
        return new Definition("the writer of '" + table + "'", job)
                .with(Definition.TOPIC, place.topic().name())
                .withEditable(META, "", stored -> true);
    }

    private void sendDueMeta() {
        if (!dueMeta.isEmpty()) {
            dueMeta.forEach(this::emit);
            dueMeta = List.of();
        }
    }

    @Override
    protected void process(Routed<Message> routed) {
        sendDueMeta();
        Progress progress = routed.progress();
        if (progress == null) {
            Message row = requireNonNull(routed.value());
            emit(marked ? row.asMarked() : row);
            return;
        }
        marked = progress.isMark();
        int partition = Message.partitionOf(routed.key());
        ProgressValve valve = valves.computeIfAbsent(partition, unused -> new ProgressValve());
        SnapshotPhase before = valve.snapshot();
        if (valve.accept(progress) && valve.snapshot() != before) {
            emit(
                    Marker.snapshot(table, valve.snapshot() == SnapshotPhase.RUNNING)
                            .toMessage(partition, place.kafkaKeys()));
        }
        if (marked) {
            marks.computeIfAbsent(partition, unused -> new DueMarks(table)).note(valve);
        }
    }

    @Override
    protected void flush() {
        sendDueMeta();
        marks.forEach(
                (partition, due) ->
                        due.take()
                                .forEach(
                                        marker ->
                                                emit(
                                                        marker.toMessage(
                                                                partition, place.kafkaKeys()))));
    }
}
