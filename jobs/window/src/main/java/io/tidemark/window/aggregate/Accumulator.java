package io.tidemark.window.aggregate;

import io.tidemark.common.bytes.ByteReader;
import io.tidemark.common.bytes.ByteWriter;

/** The running value of one aggregate. It depends on which rows it holds, never on their order. */
interface Accumulator {
    void add(Entry row);

    /** Takes a row back. Returns false if the value can now only be had from the other rows. */
    boolean remove(Entry row);

    /** Adds the rows of another accumulator of the same aggregate. */
    void merge(Accumulator other);

    /** Writes the function's result as one value. */
    void result(ByteWriter out);

    void write(ByteWriter out);

    void read(ByteReader in);
}
