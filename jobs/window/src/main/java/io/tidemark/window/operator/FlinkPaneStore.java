package io.tidemark.window.operator;

import io.tidemark.common.bytes.ByteWriter;
import io.tidemark.common.bytes.Bytes;
import io.tidemark.common.runtime.BytesSerializer;
import io.tidemark.window.engine.PaneId;
import io.tidemark.window.engine.PaneStore;
import java.util.List;
import java.util.Objects;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.base.LongSerializer;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.streaming.api.operators.InternalTimerService;
import org.jspecify.annotations.Nullable;

/**
 * Panes in Flink's keyed state. The key is the partition, and the namespace says which pane and
 * segment. On RocksDB, appending to a list is one merge, with no read.
 */
final class FlinkPaneStore implements PaneStore {
    private final ValueStateDescriptor<byte[]> headers =
            new ValueStateDescriptor<>("pane-headers", BytePrimitiveArraySerializer.INSTANCE);
    private final ListStateDescriptor<byte[]> logs =
            new ListStateDescriptor<>("pane-logs", BytePrimitiveArraySerializer.INSTANCE);
    private final KeyedStateBackend<Bytes> backend;
    private final InternalTimerService<Long> timers;

    FlinkPaneStore(KeyedStateBackend<Bytes> backend, InternalTimerService<Long> timers) {
        this.backend = backend;
        this.timers = timers;
    }

    @Override
    public byte @Nullable [] header(PaneId pane) throws Exception {
        return headerState(pane).value();
    }

    @Override
    public void putHeader(PaneId pane, byte @Nullable [] header) throws Exception {
        if (header == null) {
            headerState(pane).clear();
        } else {
            headerState(pane).update(header);
        }
    }

    @Override
    public Iterable<byte[]> log(PaneId pane, int segment) throws Exception {
        return Objects.requireNonNullElse(logState(pane, segment).get(), List.of());
    }

    @Override
    public void appendToLog(PaneId pane, int segment, byte[] chunk) throws Exception {
        logState(pane, segment).add(chunk);
    }

    @Override
    public void deleteLog(PaneId pane, int segment) throws Exception {
        logState(pane, segment).clear();
    }

    @Override
    public void closeAt(PaneId pane, long endMs) {
        backend.setCurrentKey(pane.partition());
        timers.registerEventTimeTimer(pane.startMs(), endMs);
    }

    private ValueState<byte[]> headerState(PaneId pane) throws Exception {
        backend.setCurrentKey(pane.partition());
        return backend.getPartitionedState(pane.startMs(), LongSerializer.INSTANCE, headers);
    }

    private ListState<byte[]> logState(PaneId pane, int segment) throws Exception {
        backend.setCurrentKey(pane.partition());
        return backend.getPartitionedState(
                new Bytes(new ByteWriter().writeLong(pane.startMs()).writeLong(segment).toArray()),
                BytesSerializer.INSTANCE,
                logs);
    }
}
