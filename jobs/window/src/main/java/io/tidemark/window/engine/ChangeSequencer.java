package io.tidemark.window.engine;

import io.tidemark.common.codec.Bytes;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * Holds each change back until the engine's watermark reaches the one that the change passed the
 * late-data filter with. Watermarks travel slower than rows, so otherwise timing would decide
 * whether the change still alters a window that had become final.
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

    /** Releases the changes up to a watermark, by their watermarks and then in arrival order. */
    void release(long watermarkMs, Consumer<Held> changes) {
        while (!byWatermark.isEmpty() && byWatermark.firstKey() <= watermarkMs) {
            byWatermark.pollFirstEntry().getValue().forEach(changes);
        }
    }
}
