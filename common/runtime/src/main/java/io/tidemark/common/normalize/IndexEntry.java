package io.tidemark.common.normalize;

import io.tidemark.common.change.BinaryRows;
import io.tidemark.common.change.Origin;
import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.codec.StoredFormat;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.jspecify.annotations.Nullable;

/** What the key index holds for a key: its row, or the tombstone of a row that had a version. */
record IndexEntry(BinaryRowData row, boolean deleted, @Nullable RowStamp stamp) {
    /**
     * The number of the row's layout, whether it is deleted, and a block in Flink's binary row
     * format. A {@link RowStamp} may follow, in a block.
     */
    private static final StoredFormat FORMAT = new StoredFormat("key index", 2);

    IndexEntry(BinaryRowData row, boolean deleted) {
        this(row, deleted, null);
    }

    IndexEntry from(Origin origin) {
        return new IndexEntry(row, deleted, RowStamp.of(origin));
    }

    byte[] toBytes(RowLayouts layouts) {
        ByteWriter out =
                FORMAT.writer()
                        .writeLong(layouts.current())
                        .writeLong(deleted ? 1 : 0)
                        .writeBlock(BinaryRows.toBytes(row));
        return (stamp == null ? out : out.writeBlock(stamp.toBytes())).toArray();
    }

    static IndexEntry of(byte[] stored, RowLayouts layouts) {
        ByteReader in = FORMAT.reader(stored);
        int layout = in.readInt();
        boolean deleted = in.readLong() == 1;
        BinaryRowData row = layouts.read(layout, in.readBlock());
        return new IndexEntry(row, deleted, in.hasMore() ? RowStamp.of(in.readBlock()) : null);
    }
}
