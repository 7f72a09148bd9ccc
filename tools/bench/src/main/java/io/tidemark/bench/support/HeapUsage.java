package io.tidemark.bench.support;

import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryType;

/** How much of the heap a job needs. */
public final class HeapUsage {
    private HeapUsage() {}

    /** The bytes in use outside Eden, which is mostly garbage. An upper bound of the live heap. */
    public static long afterCollection() {
        return ManagementFactory.getMemoryPoolMXBeans().stream()
                .filter(
                        pool ->
                                pool.getType() == MemoryType.HEAP
                                        && !pool.getName().contains("Eden"))
                .mapToLong(pool -> pool.getUsage().getUsed())
                .sum();
    }

    /** How often the old generation has been collected. */
    public static long fullCollections() {
        return ManagementFactory.getGarbageCollectorMXBeans().stream()
                .filter(collector -> collector.getName().matches(".*(MarkSweep|Old).*"))
                .mapToLong(GarbageCollectorMXBean::getCollectionCount)
                .sum();
    }
}
