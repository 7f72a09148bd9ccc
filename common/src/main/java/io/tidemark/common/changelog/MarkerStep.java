package io.tidemark.common.changelog;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.bytes.Bytes;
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
 * Puts the snapshot's markers into each partition that this subtask writes. After a restore it
 * repeats the last one, which changes nothing for a reader.
 */
final class MarkerStep extends Step<Routed<Message>, Message> {
    private static final long serialVersionUID = 1L;

    private final Definition definition;
    private transient Map<Bytes, ProgressValve> valves;

    MarkerStep(Definition definition) {
        this.definition = definition;
    }

    @Initializer
    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        definition.guard(context);
        valves = new HashMap<>();
    }

    @Override
    protected void process(Routed<Message> routed) {
        Progress progress = routed.progress();
        if (progress == null) {
            emit(requireNonNull(routed.value()));
            return;
        }
        ProgressValve valve =
                valves.computeIfAbsent(routed.key(), partition -> new ProgressValve());
        SnapshotPhase before = valve.snapshot();
        if (valve.accept(progress) && valve.snapshot() != before) {
            Marker marker =
                    valve.snapshot() == SnapshotPhase.RUNNING
                            ? Marker.SNAPSHOT_START
                            : Marker.SNAPSHOT_END;
            emit(
                    new Message(
                            Message.partitionOf(routed.key()),
                            marker.key(),
                            null,
                            marker.header()));
        }
    }
}
