package io.tidemark.window.kind;

/** Windows of one length, which start at the offset plus multiples of the step. */
record FixedGrid(long sizeMs, long offsetMs, long stepMs) implements Grid {
    @Override
    public long startMs(long window) {
        return window * stepMs + offsetMs;
    }

    @Override
    public long endMs(long window) {
        return startMs(window) + sizeMs;
    }

    @Override
    public long lastStartingBy(long timeMs) {
        return Math.floorDiv(timeMs - offsetMs, stepMs);
    }

    @Override
    public long firstEndingAfter(long timeMs) {
        return lastStartingBy(timeMs - sizeMs) + 1;
    }
}
