package io.tidemark.common.change;

import org.apache.flink.core.memory.MemorySegmentFactory;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.data.binary.BinarySegmentUtils;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;

/** Makes the private, immutable rows that a {@link Change} holds. Not thread-safe. */
public final class BinaryRows {
    private final RowDataSerializer serializer;

    public BinaryRows(RowType rowType) {
        // A delete may hold only its key, and Flink does not look for NULL in a NOT NULL column.
        this.serializer =
                new RowDataSerializer(
                        rowType.getChildren().stream()
                                .map(type -> type.copy(true))
                                .toArray(LogicalType[]::new));
    }

    public BinaryRowData copyOf(RowData row) {
        BinaryRowData copy = serializer.toBinaryRow(row).copy();
        copy.setRowKind(RowKind.INSERT);
        return copy;
    }

    public static byte[] toBytes(BinaryRowData row) {
        return BinarySegmentUtils.copyToBytes(
                row.getSegments(), row.getOffset(), row.getSizeInBytes());
    }

    public static BinaryRowData fromBytes(byte[] bytes, int arity) {
        BinaryRowData row = new BinaryRowData(arity);
        row.pointTo(MemorySegmentFactory.wrap(bytes), 0, bytes.length);
        return row;
    }
}
