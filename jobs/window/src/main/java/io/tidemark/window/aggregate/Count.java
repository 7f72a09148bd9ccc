package io.tidemark.window.aggregate;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;

/** Counts rows. */
final class Count implements Accumulator {
    private long count;

    @Override
    public boolean add(Entry row) {
        count++;
        return true;
    }

    @Override
    public boolean remove(Entry row) {
        count--;
        return true;
    }

    @Override
    public void append(Accumulator later) {
        count += ((Count) later).count;
    }

    @Override
    public void result(ByteWriter out) {
        out.writeLong(count);
    }

    @Override
    public void write(ByteWriter out) {
        out.writeLong(count);
    }

    @Override
    public void read(ByteReader in) {
        count = in.readLong();
    }
}
