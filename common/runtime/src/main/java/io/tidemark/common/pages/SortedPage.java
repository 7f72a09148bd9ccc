package io.tidemark.common.pages;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.codec.StoredFormat;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * A node of a {@link PageTree}: entries in key order, which are searched and edited in their stored
 * form.
 */
final class SortedPage {
    /** Each entry is the length of its key and of its value, and then both. */
    private static final StoredFormat FORMAT = new StoredFormat("sorted page", 1);

    private static final byte[] HEADER = FORMAT.writer().toArray();
    private static final VarHandle INTS =
            MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
    private static final int LENGTHS = 2 * Integer.BYTES;

    final long id;
    boolean changed;

    private byte[] bytes;

    /** Where each entry starts, and then where the last one ends. */
    private int[] starts = new int[64];

    private int count;

    SortedPage(long id) {
        this(id, HEADER.clone());
        changed = true;
    }

    SortedPage(long id, byte[] stored) {
        this.id = id;
        this.bytes = stored;
        starts[0] = FORMAT.reader(stored).offset();
        for (int at = starts[0]; at < stored.length; ) {
            at += LENGTHS + intAt(at) + intAt(at + Integer.BYTES);
            reserveEntry();
            starts[++count] = at;
        }
    }

    int count() {
        return count;
    }

    int size() {
        return starts[count];
    }

    /**
     * The index of a key among the entries from {@code first} on, or else -1 less the index that it
     * would have.
     */
    int search(byte[] key, int first) {
        int low = first;
        int high = count - 1;
        // Most keys come in order, and belong at the end.
        for (int middle = high; low <= high; middle = (low + high) >>> 1) {
            int from = starts[middle] + LENGTHS;
            int order =
                    Arrays.compareUnsigned(
                            bytes, from, from + intAt(starts[middle]), key, 0, key.length);
            if (order == 0) {
                return middle;
            } else if (order < 0) {
                low = middle + 1;
            } else {
                high = middle - 1;
            }
        }
        return -low - 1;
    }

    byte[] key(int index) {
        return Arrays.copyOfRange(bytes, starts[index] + LENGTHS, valueStart(index));
    }

    byte[] value(int index) {
        return Arrays.copyOfRange(bytes, valueStart(index), starts[index + 1]);
    }

    /** A value that is one integer. */
    long number(int index) {
        return new ByteReader(bytes, valueStart(index)).readLong();
    }

    private int valueStart(int index) {
        return starts[index] + LENGTHS + intAt(starts[index]);
    }

    void insert(int index, byte[] key, byte[] value) {
        int at = starts[index];
        int length = LENGTHS + key.length + value.length;
        edit(length);
        System.arraycopy(bytes, at, bytes, at + length, size() - at);
        INTS.set(bytes, at, key.length);
        INTS.set(bytes, at + Integer.BYTES, value.length);
        System.arraycopy(key, 0, bytes, at + LENGTHS, key.length);
        System.arraycopy(value, 0, bytes, at + LENGTHS + key.length, value.length);
        reserveEntry();
        for (int i = count++; i >= index; i--) {
            starts[i + 1] = starts[i] + length;
        }
    }

    void remove(int index) {
        int length = starts[index + 1] - starts[index];
        edit(0);
        System.arraycopy(
                bytes, starts[index + 1], bytes, starts[index], size() - starts[index + 1]);
        for (int i = index; i < count; i++) {
            starts[i] = starts[i + 1] - length;
        }
        count--;
    }

    /** Moves the entries from an index on to a new page. */
    SortedPage splitAt(int index, long newId) {
        SortedPage upper =
                new SortedPage(
                        newId,
                        new ByteWriter()
                                .append(HEADER)
                                .append(bytes, starts[index], size())
                                .toArray());
        upper.changed = true;
        edit(0);
        count = index;
        return upper;
    }

    /** A heap state backend still holds the array that it gave, so the first edit copies it. */
    private void edit(int moreBytes) {
        if (!changed || size() + moreBytes > bytes.length) {
            bytes = Arrays.copyOf(bytes, Math.max(size() + moreBytes, PageTree.PAGE_BYTES * 5 / 4));
        }
        changed = true;
    }

    private void reserveEntry() {
        if (count + 1 == starts.length) {
            starts = Arrays.copyOf(starts, 2 * starts.length);
        }
    }

    private int intAt(int offset) {
        return (int) INTS.get(bytes, offset);
    }

    byte[] toBytes() {
        return Arrays.copyOf(bytes, size());
    }
}
