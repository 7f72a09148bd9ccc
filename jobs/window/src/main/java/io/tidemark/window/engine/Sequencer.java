package io.tidemark.window.engine;

import io.tidemark.common.bytes.Bytes;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * Holds changes back until the engine's mark has come up to the one that they were judged by. The
 * mark travels slower than rows, so a window that a change found closed could else still take it,
 * or not, by the chance of timing.
 */
final class Sequencer {
    /** A change that waits. */
    record Held(Bytes partition, RowChange change) {}

    private final TreeMap<Long, List<Held>> byMark = new TreeMap<>();

    void hold(Bytes partition, RowChange change) {
        byMark.computeIfAbsent(change.markMs(), markMs -> new ArrayList<>(1))
                .add(new Held(partition, change));
    }

    /** Gives the changes up to a mark, by their marks and then as they came. */
    void release(long markMs, Consumer<Held> changes) {
        while (!byMark.isEmpty() && byMark.firstKey() <= markMs) {
            byMark.pollFirstEntry().getValue().forEach(changes);
        }
    }
}
