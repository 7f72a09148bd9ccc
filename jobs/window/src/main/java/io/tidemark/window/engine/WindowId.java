package io.tidemark.window.engine;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.codec.Bytes;
import io.tidemark.window.aggregate.Moment;
import io.tidemark.window.engine.ResultRow.Window;
import io.tidemark.window.kind.TimeRange;

/**
 * What tells a window from the others of its partition: its start or its end, and then a number.
 */
record WindowId(Moment time, int sequence) {
    static final WindowId NONE = firstAt(TimeRange.BEGINNING);

    static WindowId firstAt(long timeMs) {
        return new WindowId(Moment.of(timeMs), 0);
    }

    /** The id of the window after this one. */
    WindowId following(Moment nextTime) {
        return nextTime.equals(time) ? next() : new WindowId(nextTime, 0);
    }

    /** The lowest id after this one. */
    WindowId next() {
        return new WindowId(time, sequence + 1);
    }

    /** Sorts right before the entry of the window with this id. */
    byte[] key() {
        return write(new ByteWriter()).toArray();
    }

    /** A window as an entry of a tree that is ordered by id. */
    byte[] entryOf(Window window) {
        return window.end()
                .write(window.start().write(write(new ByteWriter())))
                .writeBlock(window.values().array())
                .toArray();
    }

    static Window windowOf(byte[] entry) {
        ByteReader in = new ByteReader(entry);
        int sequence = read(in).sequence;
        return new Window(Moment.read(in), Moment.read(in), sequence, new Bytes(in.readBlock()));
    }

    ByteWriter write(ByteWriter out) {
        return time.write(out).writeLong(sequence);
    }

    static WindowId read(ByteReader in) {
        return new WindowId(Moment.read(in), in.readInt());
    }
}
