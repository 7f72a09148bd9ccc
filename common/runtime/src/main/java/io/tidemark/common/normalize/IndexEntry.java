package io.tidemark.common.normalize;

import io.tidemark.common.change.BinaryRows;
import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.StoredFormat;
import org.apache.flink.table.data.binary.BinaryRowData;

/** What the key index holds for a key: its row, or the tombstone of a row that had a version. */
record IndexEntry(BinaryRowData row, boolean deleted) {
    /**
     * The number of the row's layout, whether it is deleted, and a block in Flink's binary row
     * format.
     */
    private static final StoredFormat FORMAT = new StoredFormat("key index", 2);

    byte[] toBytes(RowLayouts layouts) {
        return FORMAT.writer()
                .writeLong(layouts.current())
                .writeLong(deleted ? 1 : 0)
                .writeBlock(BinaryRows.toBytes(row))
                .toArray();
    }

    static IndexEntry of(byte[] stored, RowLayouts layouts) {
        ByteReader in = FORMAT.reader(stored);
        int layout = in.readInt();
        boolean deleted = in.readLong() == 1;
        return new IndexEntry(layouts.read(layout, in.readBlock()), deleted);
    }
}
