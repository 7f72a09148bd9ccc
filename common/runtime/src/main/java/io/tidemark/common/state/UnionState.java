package io.tidemark.common.state;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.codec.StoredFormat;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.runtime.state.StateInitializationContext;

/**
 * A small operator state in a versioned format, kept as Flink's union list state. On restore every
 * subtask gets what all subtasks stored, so it survives any rescaling.
 */
public final class UnionState {
    private final StoredFormat format;
    private final ListState<byte[]> state;

    public UnionState(StateInitializationContext context, StoredFormat format) throws Exception {
        this.format = format;
        this.state =
                context.getOperatorStateStore()
                        .getUnionListState(
                                new ListStateDescriptor<>(
                                        format.name(), BytePrimitiveArraySerializer.INSTANCE));
    }

    /** One reader for each subtask that stored something. */
    public List<ByteReader> restored() throws Exception {
        List<ByteReader> readers = new ArrayList<>();
        for (byte[] stored : state.get()) {
            readers.add(format.reader(stored));
        }
        return readers;
    }

    /** For a format with several versions: each element still starts with its own. */
    Iterable<byte[]> restoredBytes() throws Exception {
        return state.get();
    }

    public void store(Consumer<ByteWriter> content) throws Exception {
        ByteWriter writer = format.writer();
        content.accept(writer);
        state.update(List.of(writer.toArray()));
    }
}
