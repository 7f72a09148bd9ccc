package io.tidemark.window.tree;

import java.util.Arrays;
import java.util.List;

/** The entries of one leaf, in order, each with a number of copies. */
final class SortedEntries {
    private byte[][] entries;

    /** For each entry, how many rows there are up to and including its copies. */
    private long[] ends;

    private int distinct;

    SortedEntries(int capacity) {
        entries = new byte[capacity][];
        ends = new long[capacity];
    }

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Logged(byte[] entry, long copies) {}

    /** Sorts a log first, so that each of its records changes only the end. */
    static SortedEntries of(List<Logged> log) {
        log.sort((one, other) -> Arrays.compareUnsigned(one.entry, other.entry));
        SortedEntries all = new SortedEntries(log.size());
        log.forEach(logged -> all.change(logged.entry, logged.copies));
        return all;
    }

    int distinct() {
        return distinct;
    }

    long rows() {
        return rankAt(distinct);
    }

    byte[] entryAt(int index) {
        return entries[index];
    }

    /** How many rows stand before the entry at an index. */
    long rankAt(int index) {
        return index == 0 ? 0 : ends[index - 1];
    }

    long copiesAt(int index) {
        return ends[index] - rankAt(index);
    }

    int indexOfRank(long rank) {
        if (rows() == distinct) {
            return (int) rank;
        }
        int found = Arrays.binarySearch(ends, 0, distinct, rank);
        return found >= 0 ? found + 1 : -found - 1;
    }

    /** The index of an entry, or else -1 less the index that it would have. */
    int search(byte[] entry) {
        if (distinct == 0 || Arrays.compareUnsigned(entries[distinct - 1], entry) < 0) {
            return -distinct - 1;
        }
        return Arrays.binarySearch(entries, 0, distinct, entry, Arrays::compareUnsigned);
    }

    /**
     * Adds copies, or removes them if the number is negative. Removing what is not there does
     * nothing.
     */
    void change(byte[] entry, long copies) {
        int index = search(entry);
        if (index < 0 && copies <= 0) {
            return;
        }
        if (index < 0) {
            index = -index - 1;
            open(index, entry);
        }
        long change = Math.max(copies, -copiesAt(index));
        for (int i = index; i < distinct; i++) {
            ends[i] += change;
        }
        if (copiesAt(index) == 0) {
            distinct--;
            System.arraycopy(entries, index + 1, entries, index, distinct - index);
            System.arraycopy(ends, index + 1, ends, index, distinct - index);
        }
    }

    private void open(int index, byte[] entry) {
        if (distinct == entries.length) {
            entries = Arrays.copyOf(entries, 2 * distinct + 1);
            ends = Arrays.copyOf(ends, entries.length);
        }
        System.arraycopy(entries, index, entries, index + 1, distinct - index);
        System.arraycopy(ends, index, ends, index + 1, distinct - index);
        entries[index] = entry;
        ends[index] = rankAt(index);
        distinct++;
    }
}
