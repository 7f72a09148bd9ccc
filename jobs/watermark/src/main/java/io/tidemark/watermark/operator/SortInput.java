package io.tidemark.watermark.operator;

import io.tidemark.common.change.Change;
import io.tidemark.common.change.EventSerializer;
import io.tidemark.common.change.NetworkSerializer;
import io.tidemark.common.runtime.BytesSerializer;
import io.tidemark.common.runtime.KeyedRecord;
import io.tidemark.watermark.order.SortableChange;
import io.tidemark.watermark.order.SortableRow;
import java.io.IOException;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.jspecify.annotations.Nullable;

/**
 * A change on its way to the one subtask that sorts.
 *
 * @param watermarkMs the watermark at the late-data filter if that has one subtask, or else {@link
 *     Clocks#UNSET}
 * @param addedByAnEdit whether the stream was added to a running job. Flink does not tell a new
 *     task that its job was restored
 */
record SortInput(SortableChange change, long watermarkMs, boolean addedByAnEdit) {
    static final TypeInformation<KeyedRecord<SortInput>> KEYED =
            KeyedRecord.type(new SortInputSerializer());

    private record SortInputSerializer() implements NetworkSerializer<SortInput> {
        @Override
        public void write(SortInput input, DataOutputView out) throws IOException {
            SortableChange change = input.change();
            EventSerializer.writeChange(change.toChange(change.removed(), change.added()), out);
            writeSortKey(change.removed(), out);
            writeSortKey(change.added(), out);
            out.writeLong(input.watermarkMs());
            out.writeBoolean(input.addedByAnEdit());
        }

        @Override
        public SortInput read(DataInputView in) throws IOException {
            Change change = EventSerializer.readChange(in);
            SortableRow removed = readSortKey(change.before(), in);
            SortableRow added = readSortKey(change.after(), in);
            SortableChange sortable =
                    new SortableChange(removed, added, change.snapshot(), change.origin());
            return new SortInput(sortable, in.readLong(), in.readBoolean());
        }

        private static void writeSortKey(@Nullable SortableRow row, DataOutputView out)
                throws IOException {
            if (row != null) {
                BytesSerializer.INSTANCE.serialize(row.sortKey(), out);
            }
        }

        private static @Nullable SortableRow readSortKey(
                @Nullable BinaryRowData image, DataInputView in) throws IOException {
            return image == null
                    ? null
                    : new SortableRow(BytesSerializer.INSTANCE.deserialize(in), image);
        }
    }
}
