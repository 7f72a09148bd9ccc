package io.tidemark.watermark.order;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.codec.PrefixSort;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A priority queue of byte strings, lowest first, that may be far larger than the heap.
 *
 * <p>It is an external merge sort. New entries gather on the heap, and most leave from there. The
 * rest are stored as one sorted {@link SortedRun} when they fill the buffer or a checkpoint comes.
 * So the store sees a write for each page and not for each row, and adding never reads.
 */
public final class SpillingQueue {
    /**
     * What it may keep on the heap.
     *
     * @param fanIn this many runs of one level are merged, which keeps their number logarithmic
     */
    public record Limits(long bufferBytes, int pageBytes, int fanIn) {
        public static final Limits DEFAULT = new Limits(32 << 20, 32 << 10, 32);
    }

    /** An array's header, and its slot in the buffer. */
    private static final int ENTRY_OVERHEAD_BYTES = 24;

    private static final Comparator<SortedRun> BY_HEAD =
            Comparator.comparing(SortedRun::head, Arrays::compareUnsigned);

    private final PageStore pages;
    private final Limits limits;
    private final Queue<byte[]> buffer = new PriorityQueue<>(Arrays::compareUnsigned);
    private final Queue<SortedRun> runs = new PriorityQueue<>(BY_HEAD);
    private long bufferBytes;
    private long nextPage;

    public SpillingQueue(PageStore pages, Limits limits) {
        this.pages = pages;
        this.limits = limits;
    }

    void add(byte[] entry) {
        buffer.add(entry);
        bufferBytes += entry.length + ENTRY_OVERHEAD_BYTES;
        if (bufferBytes > limits.bufferBytes()) {
            spill();
        }
    }

    byte @Nullable [] peek() {
        return lowestIsStored() ? runs.element().head() : buffer.peek();
    }

    void removeLowest() {
        if (lowestIsStored()) {
            takeLowest(runs);
        } else {
            bufferBytes -= buffer.remove().length + ENTRY_OVERHEAD_BYTES;
        }
    }

    private boolean lowestIsStored() {
        return !runs.isEmpty()
                && (buffer.isEmpty()
                        || Arrays.compareUnsigned(runs.element().head(), buffer.element()) < 0);
    }

    private static byte @Nullable [] takeLowest(Queue<SortedRun> from) {
        SortedRun run = from.poll();
        if (run == null) {
            return null;
        }
        byte[] lowest = run.head();
        if (run.advance()) {
            from.add(run);
        }
        return lowest;
    }

    private void spill() {
        if (buffer.isEmpty()) {
            return;
        }
        Iterator<byte[]> sorted =
                PrefixSort.sorted(new ArrayList<>(buffer), entry -> entry).iterator();
        store(() -> sorted.hasNext() ? sorted.next() : null, 0);
        buffer.clear();
        bufferBytes = 0;
        for (int level = 0; runsOf(level).size() >= limits.fanIn(); level++) {
            Queue<SortedRun> merged = new PriorityQueue<>(BY_HEAD);
            merged.addAll(runsOf(level));
            runs.removeAll(merged);
            store(() -> takeLowest(merged), level + 1);
        }
    }

    private List<SortedRun> runsOf(int level) {
        return runs.stream().filter(run -> run.level() == level).toList();
    }

    private void store(Supplier<byte @Nullable []> sorted, int level) {
        SortedRun run = SortedRun.of(sorted, level, pages, nextPage, limits.pageBytes());
        nextPage = run.endPage();
        runs.add(run);
    }

    /** Puts all entries in the store, and writes where they are. */
    void save(ByteWriter out) {
        spill();
        out.writeLong(nextPage).writeLong(runs.size());
        runs.forEach(run -> run.write(out));
    }

    void restore(ByteReader in) {
        nextPage = in.readLong();
        for (int left = in.readInt(); left > 0; left--) {
            runs.add(SortedRun.read(in, pages));
        }
    }
}
