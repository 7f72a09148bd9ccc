package io.tidemark.window.engine;

import java.io.Serializable;

/** Windows of one size, side by side. They start at the offset plus multiples of the size. */
public record Tumbling(long sizeMs, long offsetMs) implements Serializable {
    public long startOf(long timeMs) {
        return timeMs - Math.floorMod(timeMs - offsetMs, sizeMs);
    }

    /** Exclusive. */
    public long endOf(long timeMs) {
        return startOf(timeMs) + sizeMs;
    }

    public boolean isClosed(long timeMs, long markMs) {
        return endOf(timeMs) <= markMs;
    }
}
