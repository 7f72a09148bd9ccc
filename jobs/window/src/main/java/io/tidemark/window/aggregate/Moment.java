package io.tidemark.window.aggregate;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;

/** An event time, to the nanosecond. */
public record Moment(long ms, int nanoOfMs) {
    public static Moment of(long ms) {
        return new Moment(ms, 0);
    }

    public static Moment read(ByteReader in) {
        return new Moment(in.readEpochMs(), in.readInt());
    }

    public ByteWriter write(ByteWriter out) {
        return out.writeTimestamp(ms, nanoOfMs);
    }

    public Moment plusMs(long more) {
        return new Moment(ms + more, nanoOfMs);
    }

    public boolean isAfter(Moment other) {
        return ms > other.ms || (ms == other.ms && nanoOfMs > other.nanoOfMs);
    }

    public double msSince(Moment earlier) {
        return (double) (ms - earlier.ms) + (nanoOfMs - earlier.nanoOfMs) / 1e6;
    }
}
