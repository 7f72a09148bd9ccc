package io.tidemark.window.operator;

import io.tidemark.common.bytes.ByteReader;
import io.tidemark.common.bytes.StoredFormat;
import io.tidemark.common.change.Clocks;
import io.tidemark.common.runtime.SharedState;
import org.apache.flink.runtime.state.StateInitializationContext;

/** A time that never goes back, kept in operator state. All subtasks restore the highest. */
final class StoredMark {
    private static final StoredFormat FORMAT = new StoredFormat("mark", 1);

    private final SharedState state;

    StoredMark(StateInitializationContext context) throws Exception {
        this.state = new SharedState(context, FORMAT);
    }

    long restored() throws Exception {
        return state.restored().stream().mapToLong(ByteReader::readLong).max().orElse(Clocks.UNSET);
    }

    void store(long markMs) throws Exception {
        state.store(out -> out.writeLong(markMs));
    }
}
