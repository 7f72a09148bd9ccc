package io.tidemark.window.aggregate;

import io.tidemark.common.bytes.ByteReader;
import io.tidemark.common.bytes.ByteWriter;

/** Counts the values that are not NULL. */
final class Count implements Accumulator {
    private final int column;
    private long count;

    Count(int column) {
        this.column = column;
    }

    @Override
    public void add(Entry row) {
        count += row.isNull(column) ? 0 : 1;
    }

    @Override
    public boolean remove(Entry row) {
        count -= row.isNull(column) ? 0 : 1;
        return true;
    }

    @Override
    public void merge(Accumulator other) {
        count += ((Count) other).count;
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
