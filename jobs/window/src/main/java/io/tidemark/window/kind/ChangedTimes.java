package io.tidemark.window.kind;

import java.util.Arrays;

/** The times at which rows were added and removed. */
public final class ChangedTimes {
    private static final long[] NONE = {};

    /** A time, and in the lowest bit whether the row was added. */
    private long[] changes = NONE;

    private int size;

    public void add(long timeMs, boolean added) {
        if (size == changes.length) {
            changes = Arrays.copyOf(changes, 2 * size + 2);
        }
        changes[size++] = timeMs << 1 | (added ? 1 : 0);
    }

    public ChangedTimes sorted() {
        Arrays.sort(changes, 0, size);
        return this;
    }

    int size() {
        return size;
    }

    long timeMs(int index) {
        return changes[index] >> 1;
    }

    boolean wasAdded(int index) {
        return (changes[index] & 1) == 1;
    }
}
