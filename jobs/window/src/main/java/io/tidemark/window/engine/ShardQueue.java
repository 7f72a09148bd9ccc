package io.tidemark.window.engine;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * Queues changes while a stream has more live shards than its cache can hold. Cached shards would
 * then grow old on the heap, only to be dropped unused. Sorted by shard, the changes need each one
 * for a moment, and find neighbours in the same page of the store.
 */
final class ShardQueue {
    /** The cache is tried again after so many times the changes that filled it. */
    private static final int RETRY_AFTER = 32;

    /** A cache that has served fewer changes for each shard was of little use. */
    private static final int USEFUL_CHANGES = 3;

    private static final int OVERHEAD_BYTES = 150;

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Queued(ShardId shard, byte[] entry, long timeMs, boolean added, boolean doubtful) {}

    private List<Queued> queued = new ArrayList<>();
    private long bytes;
    private long cachedChanges;
    private long changesToQueue;

    /** Whether the cache is out of use. */
    boolean isOn() {
        return changesToQueue > 0 || !queued.isEmpty();
    }

    void noteCachedChange() {
        cachedChanges++;
    }

    /** Says that a full cache has been dropped. */
    void noteDropped(int shards) {
        if (!isOn() && cachedChanges < USEFUL_CHANGES * (long) shards) {
            changesToQueue = RETRY_AFTER * cachedChanges;
        }
        cachedChanges = 0;
    }

    void add(Queued change) {
        queued.add(change);
        bytes += OVERHEAD_BYTES + change.entry.length;
    }

    long bytes() {
        return bytes;
    }

    /** Gives all changes, by shard and then in their order. */
    void drain(Consumer<Queued> changes) {
        if (!queued.isEmpty()) {
            List<Queued> all = queued;
            queued = new ArrayList<>();
            bytes = 0;
            all.sort((one, other) -> one.shard.compareTo(other.shard));
            all.forEach(changes);
            changesToQueue -= all.size();
        }
    }
}
