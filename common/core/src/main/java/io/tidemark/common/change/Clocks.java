package io.tidemark.common.change;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The clock of each stream that reads a table: how far its event time has advanced, in epoch
 * milliseconds. A stream's slot is its index here. Immutable.
 */
public final class Clocks {
    /** The time of a clock that has seen no row. */
    public static final long UNSET = Long.MIN_VALUE;

    public static final Clocks NONE = new Clocks(new long[0]);

    private final long[] times;

    Clocks(long[] times) {
        this.times = times;
    }

    public long get(int slot) {
        return slot < times.length ? times[slot] : UNSET;
    }

    public int size() {
        return times.length;
    }

    /** These clocks, with one moved forward. A clock never goes back. */
    public Clocks advance(int slot, long time) {
        if (time <= get(slot)) {
            return this;
        }
        long[] moved = new long[Math.max(times.length, slot + 1)];
        for (int i = 0; i < moved.length; i++) {
            moved[i] = i == slot ? time : get(i);
        }
        return new Clocks(moved);
    }

    public Clocks min(Clocks other) {
        long[] lowest = new long[Math.min(size(), other.size())];
        Arrays.setAll(lowest, slot -> Math.min(get(slot), other.get(slot)));
        return new Clocks(lowest);
    }

    public Clocks max(Clocks other) {
        long[] highest = new long[Math.max(size(), other.size())];
        Arrays.setAll(highest, slot -> Math.max(get(slot), other.get(slot)));
        return new Clocks(highest);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Clocks that && Arrays.equals(times, that.times);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(times);
    }

    @Override
    public String toString() {
        return Arrays.toString(times);
    }
}
