package io.tidemark.common.join;

import io.tidemark.common.change.EventSerializer;
import io.tidemark.common.change.NetworkSerializer;
import io.tidemark.common.change.WatermarkEvent;
import io.tidemark.common.codec.Bytes;
import io.tidemark.common.runtime.KeyedRecord;
import java.io.IOException;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.jspecify.annotations.Nullable;

/**
 * A change or a watermark of one input, on its way to the join.
 *
 * @param matchless whether its key is NULL, so that it meets no row
 */
record JoinRecord(
        JoinSpec.Side side,
        @Nullable Bytes removed,
        @Nullable Bytes added,
        boolean matchless,
        @Nullable WatermarkEvent watermark) {
    static final TypeInformation<KeyedRecord<JoinRecord>> TYPE = KeyedRecord.type(new Serializer());

    static JoinRecord of(JoinSpec.Side side, WatermarkEvent watermark) {
        return new JoinRecord(side, null, null, false, watermark);
    }

    private record Serializer() implements NetworkSerializer<JoinRecord> {
        @Override
        public void write(JoinRecord record, DataOutputView out) throws IOException {
            out.writeBoolean(record.side == JoinSpec.Side.LEFT);
            out.writeBoolean(record.watermark != null);
            if (record.watermark != null) {
                EventSerializer.writeWatermark(record.watermark, out);
                return;
            }
            NetworkSerializer.writeBytes(
                    record.removed == null ? null : record.removed.array(), out);
            NetworkSerializer.writeBytes(record.added == null ? null : record.added.array(), out);
            out.writeBoolean(record.matchless);
        }

        @Override
        public JoinRecord read(DataInputView in) throws IOException {
            JoinSpec.Side side = in.readBoolean() ? JoinSpec.Side.LEFT : JoinSpec.Side.RIGHT;
            return in.readBoolean()
                    ? of(side, EventSerializer.readWatermark(in))
                    : new JoinRecord(side, readRow(in), readRow(in), in.readBoolean(), null);
        }

        private static @Nullable Bytes readRow(DataInputView in) throws IOException {
            byte[] row = NetworkSerializer.readBytes(in);
            return row == null ? null : new Bytes(row);
        }
    }
}
