package io.tidemark.window.tree;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.window.aggregate.Summary;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Entries as a log of their additions and removals. A change is appended, and reads nothing. The
 * log is read and sorted only when a query reaches inside the leaf, or when it has grown too long.
 */
final class Leaf extends Node {
    /** Short logs are not worth compacting. */
    private static final int LOG_SLACK = 32;

    private static final int ENTRY_OVERHEAD_BYTES = 48;

    private int records;
    private boolean stored;

    /** The end of the log, which is not in the store yet. */
    private @Nullable ByteWriter tail;

    private @Nullable SortedEntries sorted;
    private long sortedBytes;

    Leaf(TreeLayout layout, Pages pages, long id, byte[] first) {
        super(layout, pages, id, first);
    }

    static Leaf of(byte[] entry, TreeLayout layout, Pages pages) {
        Leaf leaf = new Leaf(layout, pages, pages.newId(), entry);
        leaf.summary = layout.newSummary();
        leaf.outlined = true;
        leaf.take(entry);
        return leaf;
    }

    @Override
    @Nullable Node add(byte[] entry, boolean atEnd) {
        int leafRows = layout.heap.limits.leafRows();
        // Rows that come in order fill one leaf after another, and are never moved.
        if (atEnd && shouldEndBefore(entry) && Arrays.compareUnsigned(entry, last) > 0) {
            return of(entry, layout, pages);
        }
        take(entry);
        if (!isLogLong()) {
            return null;
        }
        SortedEntries all = sorted();
        if (all.distinct() <= leafRows) {
            rewrite(all, 0, all.distinct());
            return null;
        }
        int half = all.distinct() / 2;
        Leaf right = new Leaf(layout, pages, pages.newId(), all.entryAt(half));
        right.rewrite(all, half, all.distinct());
        rewrite(all, 0, half);
        return right;
    }

    /**
     * A leaf ends when it is full, or at a range hint if it has enough rows to be worth a digest.
     */
    private boolean shouldEndBefore(byte[] entry) {
        int leafRows = layout.heap.limits.leafRows();
        return (records >= leafRows && rows >= leafRows / 2)
                || (rows >= leafRows / 8 && layout.bounds.liesBetween(last, entry));
    }

    private void take(byte[] entry) {
        byte[] before = last;
        if (!widen(entry)) {
            outlined &= layout.seams == null;
        } else if (outlined && rows > 0) {
            seams |= layout.seamBetween(before, entry);
        }
        if (summary != null && !summary.add(layout.view(entry))) {
            summary = null;
        }
        log(entry, 1);
    }

    @Override
    void remove(byte[] entry) {
        outlined = false;
        if (summary != null && !summary.remove(layout.view(entry))) {
            summary = null;
        }
        log(entry, -1);
        // A count of zero is checked, since the entry may never have been added.
        if (rows <= 0 || isLogLong()) {
            SortedEntries all = sorted();
            rewrite(all, 0, all.distinct());
        }
    }

    @Override
    void removeFirst(long count) {
        for (long left = count; left > 0; ) {
            SortedEntries all = sorted();
            long copies = Math.min(left, all.copiesAt(0));
            log(all.entryAt(0), -copies);
            left -= copies;
        }
        outlined = false;
        summary = null;
    }

    /** A rewrite about halves the log, so each change pays a constant share of it. */
    private boolean isLogLong() {
        return records > 2 * rows + LOG_SLACK || records > 2 * layout.heap.limits.leafRows();
    }

    private void log(byte[] entry, long copies) {
        if (tail == null) {
            tail = LogChunks.newPlain();
        }
        LogChunks.append(entry, copies, tail);
        rows += copies;
        records++;
        // Twice, since a buffer doubles as it grows.
        layout.heap.buffer(2L * (entry.length + 4));
        if (sorted != null) {
            sorted.change(entry, copies);
            countSorted(copies > 0 ? entry.length + ENTRY_OVERHEAD_BYTES : 0);
        }
    }

    /** Replaces the log by one record for each of some entries. */
    private void rewrite(SortedEntries source, int from, int to) {
        delete();
        for (int index = from; index < to; index++) {
            log(source.entryAt(index), source.copiesAt(index));
        }
        if (from < to) {
            first = source.entryAt(from);
            last = source.entryAt(to - 1);
        }
    }

    @Override
    void delete() {
        if (stored) {
            pages.deleteLog(id);
        }
        stored = false;
        tail = null;
        sorted = null;
        records = 0;
        rows = 0;
        outlined = false;
        summary = null;
    }

    private SortedEntries sorted() {
        if (sorted != null) {
            return sorted;
        }
        List<SortedEntries.Logged> log = new ArrayList<>(records);
        ObjLongConsumer<byte[]> gather =
                (entry, copies) -> log.add(new SortedEntries.Logged(entry, copies));
        for (byte[] chunk : stored ? pages.log(id) : List.<byte[]>of()) {
            LogChunks.forEachRecord(chunk, gather);
        }
        if (tail != null) {
            LogChunks.forEachRecord(tail.toArray(), gather);
        }
        SortedEntries all = SortedEntries.of(log);
        long bytes = 0;
        for (int index = 0; index < all.distinct(); index++) {
            bytes += all.entryAt(index).length;
        }
        sorted = all;
        layout.heap.addSorted(this);
        countSorted(bytes + (records + 4L) * ENTRY_OVERHEAD_BYTES);
        return all;
    }

    private void countSorted(long bytes) {
        sortedBytes += bytes;
        layout.heap.growSorted(bytes);
    }

    /** Gives how many bytes that frees. */
    long forgetSorted() {
        long bytes = sortedBytes;
        sorted = null;
        sortedBytes = 0;
        return bytes;
    }

    @Override
    byte[] get(long rank) {
        if (outlined && (rank == 0 || rank == rows - 1)) {
            return rank == 0 ? first : last;
        }
        SortedEntries all = sorted();
        return all.entryAt(all.indexOfRank(rank));
    }

    @Override
    long rankInside(byte[] key) {
        SortedEntries all = sorted();
        int index = all.search(key);
        return all.rankAt(index < 0 ? -index - 1 : index);
    }

    @Override
    void appendPart(long from, long to, Summary into) {
        SortedEntries all = sorted();
        for (int index = all.indexOfRank(from);
                index < all.distinct() && all.rankAt(index) < to;
                index++) {
            into.append(
                    layout.view(all.entryAt(index)),
                    Math.min(to, all.rankAt(index + 1)) - Math.max(from, all.rankAt(index)));
        }
    }

    @Override
    void mendOutline() {
        SortedEntries all = sorted();
        first = all.entryAt(0);
        last = all.entryAt(all.distinct() - 1);
        seams = 0;
        for (int index = 0; index < all.distinct(); index++) {
            seams |= seamBefore(all, index) | seamAmongCopies(all, index);
        }
    }

    @Override
    long seamFrom(long rank, int seam) {
        SortedEntries all = sorted();
        for (int index = all.indexOfRank(rank); index < all.distinct(); index++) {
            long start = all.rankAt(index);
            if (start >= rank && (seamBefore(all, index) & seam) != 0) {
                return start;
            }
            if ((seamAmongCopies(all, index) & seam) != 0) {
                return Math.max(rank, start + 1);
            }
        }
        return NO_SEAM;
    }

    @Override
    long seamUpTo(long rank, int seam) {
        SortedEntries all = sorted();
        for (int index = all.indexOfRank(rank); index >= 0; index--) {
            long start = all.rankAt(index);
            if (rank > start && (seamAmongCopies(all, index) & seam) != 0) {
                return Math.min(rank, all.rankAt(index + 1) - 1);
            }
            if ((seamBefore(all, index) & seam) != 0) {
                return start;
            }
        }
        return NO_SEAM;
    }

    private int seamBefore(SortedEntries all, int index) {
        return index == 0 ? 0 : layout.seamBetween(all.entryAt(index - 1), all.entryAt(index));
    }

    private int seamAmongCopies(SortedEntries all, int index) {
        return all.copiesAt(index) == 1
                ? 0
                : layout.seamBetween(all.entryAt(index), all.entryAt(index));
    }

    @Override
    void saveContent(ByteWriter parent) {
        if (tail != null && tail.size() > layout.heap.limits.inlineBytes()) {
            byte[] chunk = tail.toArray();
            pages.appendToLog(id, layout.holdsOnlyValues ? LogChunks.packed(chunk) : chunk);
            stored = true;
            tail = null;
        }
        parent.writeLong(records)
                .writeLong(stored ? 1 : 0)
                .writeOptional(tail == null ? null : tail.toArray());
    }

    @Override
    void readContent(ByteReader parent) {
        records = parent.readInt();
        stored = parent.readLong() == 1;
        byte[] inline = parent.readOptional();
        if (inline != null) {
            tail = new ByteWriter().append(inline);
            layout.heap.hold(inline.length);
        }
    }
}
