package io.tidemark.watermark.operator;

import io.tidemark.common.codec.Bytes;
import io.tidemark.common.runtime.BytesSerializer;
import io.tidemark.watermark.order.PageStore;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.util.function.FunctionUtils;
import org.apache.flink.util.function.ThrowingRunnable;
import org.jspecify.annotations.Nullable;

/** A store in Flink's keyed state, under the current key. */
final class FlinkPageStore implements PageStore {
    private final MapState<Bytes, byte[]> state;

    FlinkPageStore(StateInitializationContext context, String name) {
        MapStateDescriptor<Bytes, byte[]> descriptor =
                new MapStateDescriptor<>(
                        name, BytesSerializer.INSTANCE, BytePrimitiveArraySerializer.INSTANCE);
        this.state = context.getKeyedStateStore().getMapState(descriptor);
    }

    @Override
    public byte @Nullable [] get(Bytes key) {
        return FunctionUtils.uncheckedSupplier(() -> state.get(key)).get();
    }

    @Override
    public void put(Bytes key, byte @Nullable [] value) {
        ThrowingRunnable<Exception> write =
                value == null ? () -> state.remove(key) : () -> state.put(key, value);
        ThrowingRunnable.unchecked(write).run();
    }

    void clear() {
        state.clear();
    }
}
