package io.tidemark.common.runtime;

import io.tidemark.common.codec.Bytes;
import io.tidemark.common.flink.KeyCursor;
import io.tidemark.common.flink.KeyedStateScan;
import java.io.IOException;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.jspecify.annotations.Nullable;

/** Keyed state as a map from keys to bytes. Every method changes the operator's current key. */
public final class KeyedBytes {
    private final AbstractStreamOperator<?> host;
    private final ValueStateDescriptor<byte[]> descriptor;
    private final ValueState<byte[]> values;

    public KeyedBytes(
            AbstractStreamOperator<?> host, StateInitializationContext context, String name) {
        this.host = host;
        this.descriptor = new ValueStateDescriptor<>(name, BytePrimitiveArraySerializer.INSTANCE);
        this.values = context.getKeyedStateStore().getState(descriptor);
    }

    public byte @Nullable [] get(Bytes key) throws IOException {
        host.setCurrentKey(key);
        return values.value();
    }

    /** Null removes the key. */
    public void put(Bytes key, byte @Nullable [] value) throws IOException {
        host.setCurrentKey(key);
        values.update(value);
    }

    /** The caller closes it. */
    public KeyCursor cursor() {
        return new KeyCursor(host, descriptor);
    }

    /** Takes as long as the state is large, so call it only before the first checkpoint. */
    public void clear() throws Exception {
        KeyedStateScan.clear(host, descriptor);
    }
}
