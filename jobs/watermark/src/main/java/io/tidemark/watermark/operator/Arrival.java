package io.tidemark.watermark.operator;

import io.tidemark.common.change.Change;
import io.tidemark.common.change.EventSerializer;
import io.tidemark.common.change.NetworkSerializer;
import io.tidemark.common.runtime.BytesSerializer;
import io.tidemark.common.runtime.KeyedRecord;
import io.tidemark.watermark.order.PlacedChange;
import io.tidemark.watermark.order.PlacedRow;
import java.io.IOException;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.jspecify.annotations.Nullable;

/**
 * A change on its way to the one subtask that sorts.
 *
 * @param watermarkMs the watermark that it met, if that speaks for the whole stream; or else {@link
 *     Clocks#UNSET}
 * @param addedByAnEdit whether the stream started after its table. Flink does not tell a task that
 *     is all new that its job was restored
 */
record Arrival(PlacedChange change, long watermarkMs, boolean addedByAnEdit) {
    static final TypeInformation<KeyedRecord<Arrival>> KEYED =
            KeyedRecord.type(new ArrivalSerializer());

    private record ArrivalSerializer() implements NetworkSerializer<Arrival> {
        @Override
        public void write(Arrival arrival, DataOutputView out) throws IOException {
            PlacedChange change = arrival.change();
            EventSerializer.writeChange(change.showing(change.removed(), change.added()), out);
            writePlace(change.removed(), out);
            writePlace(change.added(), out);
            out.writeLong(arrival.watermarkMs());
            out.writeBoolean(arrival.addedByAnEdit());
        }

        @Override
        public Arrival read(DataInputView in) throws IOException {
            Change change = EventSerializer.readChange(in);
            return new Arrival(
                    new PlacedChange(
                            readPlace(change.before(), in),
                            readPlace(change.after(), in),
                            change.snapshot(),
                            change.origin()),
                    in.readLong(),
                    in.readBoolean());
        }

        private static void writePlace(@Nullable PlacedRow row, DataOutputView out)
                throws IOException {
            if (row != null) {
                BytesSerializer.INSTANCE.serialize(row.place(), out);
            }
        }

        private static @Nullable PlacedRow readPlace(
                @Nullable BinaryRowData image, DataInputView in) throws IOException {
            return image == null
                    ? null
                    : new PlacedRow(BytesSerializer.INSTANCE.deserialize(in), image);
        }
    }
}
