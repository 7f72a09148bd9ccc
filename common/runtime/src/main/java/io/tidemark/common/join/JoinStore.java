package io.tidemark.common.join;

import io.tidemark.common.codec.Bytes;
import io.tidemark.common.flink.KeyedStateScan;
import io.tidemark.common.runtime.KeyedBytes;
import java.io.IOException;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeutils.base.LongSerializer;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.jspecify.annotations.Nullable;

/** A join's keyed state: a header for each key, and numbered logs for keys with many rows. */
final class JoinStore {
    private final ListStateDescriptor<byte[]> logs =
            new ListStateDescriptor<>("join logs", BytePrimitiveArraySerializer.INSTANCE);
    private final AbstractStreamOperator<?> host;
    private final KeyedBytes headers;

    JoinStore(AbstractStreamOperator<?> host, StateInitializationContext context) {
        this.host = host;
        this.headers = new KeyedBytes(host, context, "join keys");
    }

    byte @Nullable [] header(Bytes key) throws IOException {
        return headers.get(key);
    }

    /** Null removes it. */
    void putHeader(Bytes key, byte @Nullable [] header) throws IOException {
        headers.put(key, header);
    }

    /** Valid until the next call. On RocksDB, adding to it costs no read. */
    ListState<byte[]> log(Bytes key, long number) throws Exception {
        KeyedStateBackend<Bytes> backend = host.getKeyedStateBackend();
        backend.setCurrentKey(key);
        return backend.getPartitionedState(number, LongSerializer.INSTANCE, logs);
    }

    void clear() throws Exception {
        headers.clear();
        KeyedStateScan.clear(host, logs, LongSerializer.INSTANCE, 0L);
    }
}
