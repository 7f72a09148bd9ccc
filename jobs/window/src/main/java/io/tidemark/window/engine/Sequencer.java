package io.tidemark.window.engine;

import io.tidemark.common.bytes.Bytes;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.function.Consumer;

/**
 * Holds changes back until the engine's mark has come up to the one that they were judged by. The
 * mark travels slower than rows, so a window that a change found closed could else still take it,
 * or not, by the chance of timing.
 */
final class Sequencer {
    /** A change that waits. */
    record Held(Bytes partition, RowChange change, long arrival) {}

    private final PriorityQueue<Held> queue =
            new PriorityQueue<>(
                    Comparator.<Held>comparingLong(held -> held.change().markMs())
                            .thenComparingLong(Held::arrival));
    private long arrivals;

    void hold(Bytes partition, RowChange change) {
        queue.add(new Held(partition, change, arrivals++));
    }

    /** Gives the changes up to a mark, by their marks and then as they came. */
    void release(long markMs, Consumer<Held> changes) {
        while (!queue.isEmpty() && queue.element().change().markMs() <= markMs) {
            changes.accept(queue.remove());
        }
    }
}
