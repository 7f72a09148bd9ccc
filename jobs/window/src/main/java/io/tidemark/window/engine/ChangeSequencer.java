package io.tidemark.window.engine;

import io.tidemark.common.codec.Bytes;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * Holds changes back until the engine's watermark has come up to the one that they were judged by.
 * The watermark travels slower than rows, so a window that a change found closed could else still
 * take it, or not, by the chance of timing.
 */
final class ChangeSequencer {
    /** A change that waits. */
    record Held(Bytes partition, RowChange change) {}

    private final TreeMap<Long, List<Held>> byWatermark = new TreeMap<>();

    void hold(Bytes partition, RowChange change) {
        byWatermark
                .computeIfAbsent(change.watermarkMs(), watermarkMs -> new ArrayList<>(1))
                .add(new Held(partition, change));
    }

    /** Gives the changes up to a watermark, by their watermarks and then as they came. */
    void release(long watermarkMs, Consumer<Held> changes) {
        while (!byWatermark.isEmpty() && byWatermark.firstKey() <= watermarkMs) {
            byWatermark.pollFirstEntry().getValue().forEach(changes);
        }
    }
}
