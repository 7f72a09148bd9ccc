package io.tidemark.window.aggregate;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;

/**
 * The running value of one aggregate. It depends on which rows it holds, never on when they came.
 * If {@code add} or {@code remove} returns false, it must be recomputed from the rows, in order.
 */
interface Accumulator {
    boolean add(Entry row);

    boolean remove(Entry row);

    /** Adds the rows of another accumulator of the same aggregate. None is earlier than ours. */
    void append(Accumulator later);

    /** Writes the function's result as one value. */
    void result(ByteWriter out);

    void write(ByteWriter out);

    void read(ByteReader in);
}
