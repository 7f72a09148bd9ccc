package io.tidemark.common.changelog.kafka.sink;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import java.util.Arrays;

/**
 * The offsets that one transaction took in one partition. They are usually one range, and several
 * if other producers wrote in between. Not thread-safe.
 */
final class OffsetRanges {
    /** Each range's first offset, and then the offset behind its last. */
    private long[] bounds = new long[2];

    private int size;

    /** Offsets must rise. */
    void add(long offset) {
        if (size > 0 && bounds[size - 1] == offset) {
            bounds[size - 1]++;
        } else {
            addRange(offset, offset + 1);
        }
    }

    private void addRange(long from, long until) {
        if (size == bounds.length) {
            bounds = Arrays.copyOf(bounds, 2 * size);
        }
        bounds[size++] = from;
        bounds[size++] = until;
    }

    long first() {
        return bounds[0];
    }

    /** The offset behind the last. */
    long end() {
        return bounds[size - 1];
    }

    long count() {
        long count = 0;
        for (int i = 0; i < size; i += 2) {
            count += bounds[i + 1] - bounds[i];
        }
        return count;
    }

    boolean contains(long offset) {
        int at = Arrays.binarySearch(bounds, 0, size, offset);
        return (at >= 0 ? at : -at - 2) % 2 == 0;
    }

    void write(ByteWriter out) {
        out.writeLong(size / 2);
        Arrays.stream(bounds, 0, size).forEach(out::writeLong);
    }

    static OffsetRanges read(ByteReader in) {
        OffsetRanges offsets = new OffsetRanges();
        for (int left = in.readInt(); left > 0; left--) {
            offsets.addRange(in.readLong(), in.readLong());
        }
        return offsets;
    }

    @Override
    public String toString() {
        return first() + " to " + (end() - 1);
    }
}
