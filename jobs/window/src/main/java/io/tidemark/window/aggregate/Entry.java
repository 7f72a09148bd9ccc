package io.tidemark.window.aggregate;

import io.tidemark.common.codec.ByteReader;
import java.util.Arrays;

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

    public static Moment time(byte[] entry) {
        return Moment.read(new ByteReader(entry));
    }

    /** A reader at one column of an entry. */
    public static ByteReader value(byte[] entry, int column) {
        ByteReader reader = new ByteReader(entry);
        for (int passed = 0; passed < column; passed++) {
            reader.skip();
        }
        return reader;
    }

    /** One column of an entry, as bytes of its own. */
    public static byte[] copyOfValue(byte[] entry, int column) {
        ByteReader reader = value(entry, column);
        int start = reader.offset();
        reader.skip();
        return Arrays.copyOfRange(entry, start, reader.offset());
    }

    /** Whether a reader stands at a condition that holds. NULL does not. */
    public static boolean isTrue(ByteReader condition) {
        return !condition.readNull() && condition.readLong() == 1;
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

    boolean isTrue(int column) {
        return isTrue(value(column));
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
