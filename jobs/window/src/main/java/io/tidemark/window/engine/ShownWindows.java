package io.tidemark.window.engine;

import io.tidemark.common.bytes.ByteReader;
import io.tidemark.common.bytes.ByteWriter;

/**
 * The results that one shard has sent and may still correct. They are brought up to date by walking
 * along them beside the true windows, and sending the differences.
 */
interface ShownWindows {
    boolean isEmpty();

    /** Starts a walk. */
    void skipTo(long timeMs);

    /** Walks on to a place, withdrawing all that it passes, and leaves the window there. */
    void put(Place place, ResultRow.Window window);

    /** Walks on until it is right before a place, and withdraws all that it passes. */
    void withdrawUpTo(Place place);

    /** Lets go of the windows up to and at a place. Their results stay as they are. */
    void forgetThrough(Place place);

    void save(ByteWriter out);

    void read(ByteReader in);
}
