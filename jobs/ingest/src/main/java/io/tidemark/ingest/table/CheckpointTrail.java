package io.tidemark.ingest.table;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/**
 * What each checkpoint holds, until enough later ones have completed. What cannot be undone in the
 * source trails like this, so that the last few checkpoints can all be restored.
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

    /** The value that this checkpoint pushes off the trail's end. */
    public Optional<T> complete(long checkpointId) {
        Optional.ofNullable(pending.get(checkpointId)).ifPresent(completed::add);
        pending.headMap(checkpointId, true).clear();
        return completed.size() > length ? Optional.of(completed.remove()) : Optional.empty();
    }
}
