package io.tidemark.window.operator;

import io.tidemark.common.runtime.Routed;
import io.tidemark.common.runtime.Wire;
import java.io.IOException;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.jspecify.annotations.Nullable;

/**
 * What one change does to one partition: the entry that goes, and the entry that comes.
 *
 * @param doubtful whether the entry that goes may be older than the stream
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and copies would cost.
record EntryChange(byte @Nullable [] removed, byte @Nullable [] added, boolean doubtful) {
    static final TypeInformation<Routed<EntryChange>> ROUTED = Routed.type(new EntryWire());

    private record EntryWire() implements Wire<EntryChange> {
        @Override
        public void write(EntryChange change, DataOutputView out) throws IOException {
            Wire.writeBytes(change.removed, out);
            Wire.writeBytes(change.added, out);
            out.writeBoolean(change.doubtful);
        }

        @Override
        public EntryChange read(DataInputView in) throws IOException {
            return new EntryChange(Wire.readBytes(in), Wire.readBytes(in), in.readBoolean());
        }
    }
}
