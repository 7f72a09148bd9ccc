package io.tidemark.common.flink;

import io.tidemark.common.codec.Bytes;
import java.io.IOException;
import java.util.Iterator;
import java.util.stream.Stream;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.runtime.state.heap.HeapKeyedStateBackend;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.util.function.ThrowingRunnable;
import org.jspecify.annotations.Nullable;

/** Gives the keys that had a value at the first call, one key group after the other. */
public final class KeyCursor implements StoredKeys {
    private final KeyedStateBackend<Bytes> backend;
    private final String state;
    private final ThrowingRunnable<IOException> beforeWalk;
    private @Nullable Stream<Bytes> open;
    private @Nullable Iterator<Bytes> keys;

    /** The operator must have registered the state. */
    public KeyCursor(AbstractStreamOperator<?> host, ValueStateDescriptor<?> state) {
        this(host, state, () -> {});
    }

    public KeyCursor(
            AbstractStreamOperator<?> host,
            ValueStateDescriptor<?> state,
            ThrowingRunnable<IOException> beforeWalk) {
        this.beforeWalk = beforeWalk;
        this.backend = host.getKeyedStateBackend();
        this.state = state.getName();
    }

    @Override
    public boolean isOpen() {
        return keys != null;
    }

    @Override
    public @Nullable Bytes next() throws IOException {
        if (keys == null) {
            beforeWalk.run();
            open = backend.getKeys(state, VoidNamespace.INSTANCE);
            // RocksDB lists from a snapshot. The heap's list is live.
            keys =
                    backend instanceof HeapKeyedStateBackend
                            ? open.toList().iterator()
                            : open.iterator();
        }
        if (keys.hasNext()) {
            return keys.next();
        }
        close();
        return null;
    }

    @Override
    public void close() {
        if (open != null) {
            open.close();
        }
        open = null;
        keys = null;
    }
}
