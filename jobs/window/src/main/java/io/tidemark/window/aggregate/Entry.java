package io.tidemark.window.aggregate;

import io.tidemark.common.bytes.ByteReader;

/**
 * A view of one row as a window holds it: its event time, its primary key and the aggregates'
 * arguments, as ordered bytes. So comparing two entries' bytes orders them by time and then by key,
 * and equal bytes are the same row. One view is reused for many rows.
 */
public final class Entry {
    private final int[] offsets;
    private byte[] bytes = new byte[0];

    public Entry(int columns) {
        this.offsets = new int[columns + 1];
    }

    public static long timeMs(byte[] entry) {
        return new ByteReader(entry).readEpochMs();
    }

    public Entry of(byte[] entry) {
        bytes = entry;
        ByteReader reader = new ByteReader(entry);
        for (int column = 1; column < offsets.length; column++) {
            reader.skip();
            offsets[column] = reader.offset();
        }
        return this;
    }

    public byte[] bytes() {
        return bytes;
    }

    boolean isNull(int column) {
        return value(column).readNull();
    }

    ByteReader value(int column) {
        return new ByteReader(bytes, offsets[column]);
    }

    int start(int column) {
        return offsets[column];
    }

    int end(int column) {
        return offsets[column + 1];
    }
}
