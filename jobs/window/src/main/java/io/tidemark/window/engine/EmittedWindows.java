package io.tidemark.window.engine;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;

/**
 * The results that one shard has sent and may still correct. They are brought up to date by walking
 * along them beside the true windows, and sending the differences.
 */
interface EmittedWindows {
    boolean isEmpty();

    /** Starts a walk. */
    void skipTo(long timeMs);

    /** Walks on to a place, withdrawing all that it passes, and leaves the window there. */
    void put(WindowId place, ResultRow.Window window);

    /** Walks on until it is right before a place, and withdraws all that it passes. */
    void withdrawUpTo(WindowId place);

    /** Lets go of the windows up to and at a place. Their results stay as they are. */
    void forgetThrough(WindowId place);

    void save(ByteWriter out);

    void read(ByteReader in);
}
