package io.tidemark.bench.scale;

import java.util.SplittableRandom;

/**
 * An order-independent hash of a table of windows. The table itself would take much of the heap
 * that is being measured.
 */
final class Checksum {
    private long windows;
    private long hash;

    /** Adds a window, or with a sign of -1 takes it out. */
    synchronized void add(int meter, long startMs, long count, long sum, int max, int sign) {
        long mixed = 0;
        for (long part : new long[] {meter, startMs, count, sum, max}) {
            mixed = new SplittableRandom(mixed + part).nextLong();
        }
        windows += sign;
        hash += sign * mixed;
    }

    synchronized long windows() {
        return windows;
    }

    synchronized boolean matches(Checksum right) {
        return windows == right.windows && hash == right.hash;
    }
}
