package io.tidemark.window.engine;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;

/**
 * The results that one shard has emitted and may still correct. The shard updates them like a merge
 * join: it walks them in order beside the recomputed windows, and they emit the differences.
 */
interface EmittedWindows {
    boolean isEmpty();

    /** Moves the cursor to the first window of this time or later. */
    void skipTo(long timeMs);

    /** Retracts the windows between the cursor and an id, and stores this window under that id. */
    void put(WindowId place, ResultRow.Window window);

    /** Retracts the windows from the cursor up to an id, which is excluded. */
    void withdrawUpTo(WindowId place);

    /** Frees the windows up to and including an id, without retracting them. */
    void forgetThrough(WindowId place);

    void save(ByteWriter out);

    void read(ByteReader in);
}
