package io.tidemark.window.operator;

import io.tidemark.window.tree.HeapBudget;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** One engine's part of the quarter of the heap in which a job's engines cache their trees. */
final class CacheShare implements AutoCloseable {
    private static final long MOST_BYTES = 256L << 20;

    /** Those of this job in this process. Other jobs have their own class loaders. */
    private static final Set<CacheShare> OPEN = ConcurrentHashMap.newKeySet();

    private final int taskSlots;

    CacheShare(int taskSlots) {
        this.taskSlots = taskSlots;
        OPEN.add(this);
    }

    long bytes() {
        return bytes(Runtime.getRuntime().maxMemory(), Math.max(OPEN.size(), 1), taskSlots);
    }

    /** An engine exceeds the default only if the heap could also hold such a job in every slot. */
    static long bytes(long heapBytes, int engines, int taskSlots) {
        long share = heapBytes / 4 / engines;
        long usual = Math.min(share, HeapBudget.Limits.DEFAULT.bytes());
        return Math.max(usual, Math.min(share / taskSlots, MOST_BYTES));
    }

    @Override
    public void close() {
        OPEN.remove(this);
    }
}
