package io.tidemark.window.engine;

import io.tidemark.common.bytes.ByteReader;
import io.tidemark.common.bytes.ByteWriter;
import io.tidemark.common.bytes.Bytes;
import io.tidemark.window.aggregate.Entry;
import io.tidemark.window.aggregate.Moment;
import org.jspecify.annotations.Nullable;

/** A row of a stream's result, ahead of its select list. */
public sealed interface ResultRow {
    Moment start();

    Moment end();

    /**
     * A window with rows.
     *
     * @param sequence how many windows before it have its time
     * @param values one for each aggregate
     */
    record Window(Moment start, Moment end, int sequence, Bytes values) implements ResultRow {
        /**
         * As an entry of a tree that is ordered by a time, which is its start or end, and then by
         * sequence.
         */
        byte[] toEntry(Moment time) {
            return end.write(start.write(key(time, sequence))).writeBlock(values.array()).toArray();
        }

        static ByteWriter key(Moment time, int sequence) {
            return time.write(new ByteWriter()).writeLong(sequence);
        }

        static Window ofEntry(byte[] entry) {
            ByteReader in = Entry.value(entry, 1);
            int sequence = in.readInt();
            return new Window(
                    Moment.read(in), Moment.read(in), sequence, new Bytes(in.readBlock()));
        }
    }

    /** An empty window, with those of its neighbours that its values come from. */
    record Gap(Moment start, Moment end, @Nullable Window previous, @Nullable Window next)
            implements ResultRow {}
}
