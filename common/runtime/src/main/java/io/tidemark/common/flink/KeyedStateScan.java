package io.tidemark.common.flink;

import io.tidemark.common.codec.Bytes;
import java.util.Iterator;
import java.util.stream.Stream;
import org.apache.flink.api.common.state.State;
import org.apache.flink.api.common.state.StateDescriptor;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.runtime.state.VoidNamespaceSerializer;
import org.apache.flink.runtime.state.heap.HeapKeyedStateBackend;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.util.function.BiConsumerWithException;

/** Walks a keyed state, over all keys and namespaces of a subtask. Changes the current key. */
public final class KeyedStateScan {
    private KeyedStateScan() {}

    /**
     * Visits each key and namespace that had a value at the start. The reader may change the state.
     *
     * @param anyNamespace only opens the state
     */
    public static <N> void forEach(
            AbstractStreamOperator<?> host,
            StateDescriptor<? extends State, ?> state,
            TypeSerializer<N> namespaces,
            N anyNamespace,
            BiConsumerWithException<Bytes, N, Exception> reader)
            throws Exception {
        KeyedStateBackend<Bytes> backend = host.getKeyedStateBackend();
        backend.getPartitionedState(anyNamespace, namespaces, state);
        try (Stream<Tuple2<Bytes, N>> all = backend.getKeysAndNamespaces(state.getName())) {
            // RocksDB lists from a snapshot, and may hold more than the heap. The heap's list is
            // live.
            Iterator<Tuple2<Bytes, N>> places =
                    backend instanceof HeapKeyedStateBackend
                            ? all.toList().iterator()
                            : all.iterator();
            while (places.hasNext()) {
                Tuple2<Bytes, N> place = places.next();
                reader.accept(place.f0, place.f1);
            }
        }
    }

    public static void clear(
            AbstractStreamOperator<?> host, StateDescriptor<? extends State, ?> state)
            throws Exception {
        clear(host, state, VoidNamespaceSerializer.INSTANCE, VoidNamespace.INSTANCE);
    }

    public static <N> void clear(
            AbstractStreamOperator<?> host,
            StateDescriptor<? extends State, ?> state,
            TypeSerializer<N> namespaces,
            N anyNamespace)
            throws Exception {
        KeyedStateBackend<Bytes> backend = host.getKeyedStateBackend();
        forEach(
                host,
                state,
                namespaces,
                anyNamespace,
                (key, namespace) -> {
                    backend.setCurrentKey(key);
                    backend.getPartitionedState(namespace, namespaces, state).clear();
                });
    }
}
