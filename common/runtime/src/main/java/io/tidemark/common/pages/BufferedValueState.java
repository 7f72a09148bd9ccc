package io.tidemark.common.pages;

import io.tidemark.common.codec.Bytes;
import io.tidemark.common.flink.KeyCursor;
import io.tidemark.common.flink.KeyedStateScan;
import io.tidemark.common.flink.StoredKeys;
import io.tidemark.common.runtime.KeyGroups;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.jspecify.annotations.Nullable;

/**
 * Keyed value state that buffers its writes and flushes them by key group. RocksDB then inserts
 * each one next to the last, without searching its memtable.
 */
public final class BufferedValueState implements LooseEntries {
    private static final int MAX_BYTES = 8 << 20;
    private static final int OVERHEAD_BYTES = 128;

    @SuppressWarnings("ArrayRecordComponent") // Writes are never compared.
    private record Write(Bytes key, byte @Nullable [] value) {}

    private final KeyedStateBackend<Bytes> backend;
    private final ValueState<byte[]> values;
    private final AbstractStreamOperator<?> host;
    private final ValueStateDescriptor<byte[]> descriptor;
    private final KeyGroups keyGroups;
    private final Map<Bytes, Write> newest = new HashMap<>();

    /**
     * By key group, each in the order of arrival, which for a snapshot or rising ids is that of the
     * keys.
     */
    private final List<List<Write>> groups;

    private long bytes;

    public BufferedValueState(
            AbstractStreamOperator<?> host, StateInitializationContext context, String name) {
        this.host = host;
        this.backend = host.getKeyedStateBackend();
        this.descriptor = new ValueStateDescriptor<>(name, BytePrimitiveArraySerializer.INSTANCE);
        this.values = context.getKeyedStateStore().getState(descriptor);
        this.keyGroups = KeyGroups.of(host);
        this.groups =
                Stream.<List<Write>>generate(ArrayList::new).limit(keyGroups.count()).toList();
    }

    @Override
    public int keyGroupOf(Bytes key) {
        return keyGroups.groupOf(key);
    }

    /** The caller closes it. */
    public StoredKeys keys() {
        return new KeyCursor(host, descriptor, this::flush);
    }

    /**
     * Takes as long as the state is large, so call it only before the first write and the first
     * checkpoint.
     */
    public void clear() throws Exception {
        KeyedStateScan.clear(host, descriptor);
    }

    /** May change the current key, as all its methods may. */
    @Override
    public byte @Nullable [] get(Bytes key) throws IOException {
        Write write = newest.get(key);
        if (write != null) {
            return write.value;
        }
        backend.setCurrentKey(key);
        return values.value();
    }

    @Override
    public void put(Bytes key, byte @Nullable [] value) throws IOException {
        Write write = new Write(key, value);
        newest.put(key, write);
        groups.get(keyGroupOf(key)).add(write);
        bytes += OVERHEAD_BYTES + key.array().length + (value == null ? 0 : value.length);
        if (bytes > MAX_BYTES) {
            flush();
        }
    }

    @Override
    public void flush() throws IOException {
        if (bytes == 0) {
            return;
        }
        for (List<Write> group : groups) {
            for (Write write : group) {
                backend.setCurrentKey(write.key);
                values.update(write.value);
            }
            group.clear();
        }
        newest.clear();
        bytes = 0;
    }
}
