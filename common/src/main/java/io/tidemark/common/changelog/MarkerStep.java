package io.tidemark.common.changelog;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.change.Clocks;
import io.tidemark.common.change.Progress;
import io.tidemark.common.change.SnapshotPhase;
import io.tidemark.common.clock.ProgressValve;
import io.tidemark.common.runtime.Definition;
import io.tidemark.common.runtime.Initializer;
import io.tidemark.common.runtime.Routed;
import io.tidemark.common.runtime.Step;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.runtime.state.StateInitializationContext;

/**
 * Puts markers into each partition that this subtask writes. After a restore it repeats the last
 * ones, which changes nothing for a reader.
 *
 * <p>A mark is written only as the last message of a checkpoint, and only if it has moved. Readers
 * could not see it any sooner, since the checkpoint is one transaction.
 */
final class MarkerStep extends Step<Routed<Message>, Message> {
    private static final long serialVersionUID = 1L;

    private final Definition definition;
    private final String table;
    private transient Map<Integer, ProgressValve> valves;
    private transient Map<Integer, Long> published;
    private transient boolean marked;

    MarkerStep(Definition definition, String table) {
        this.definition = definition;
        this.table = table;
    }

    @Initializer
    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        definition.guard(context);
        valves = new HashMap<>();
        published = new HashMap<>();
    }

    @Override
    protected void process(Routed<Message> routed) {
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
                            .toMessage(partition));
        }
    }

    @Override
    protected void flush() {
        valves.forEach(
                (partition, valve) -> {
                    long markMs = valve.clocks().get(0);
                    if (marked && markMs > published.getOrDefault(partition, Clocks.UNSET)) {
                        published.put(partition, markMs);
                        emit(new Marker(Marker.Type.MARK, table, markMs).toMessage(partition));
                    }
                });
    }
}
