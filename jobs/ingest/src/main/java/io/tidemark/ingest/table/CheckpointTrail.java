package io.tidemark.ingest.table;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/**
 * Delays a checkpoint's value until some later checkpoints have completed. Sources use it for what
 * cannot be undone, such as advancing a slot, so that the last few checkpoints stay restorable.
 */
public final class CheckpointTrail<T> {
    private final int length;
    private final NavigableMap<Long, T> pending = new TreeMap<>();
    private final Deque<T> completed = new ArrayDeque<>();

    public CheckpointTrail(int length) {
        this.length = length;
    }

    public void add(long checkpointId, T value) {
        pending.put(checkpointId, value);
    }

    /** Notes a completed checkpoint, and returns the older value that is now safe to act on. */
    public Optional<T> complete(long checkpointId) {
        Optional.ofNullable(pending.get(checkpointId)).ifPresent(completed::add);
        pending.headMap(checkpointId, true).clear();
        return completed.size() > length ? Optional.of(completed.remove()) : Optional.empty();
    }
}
