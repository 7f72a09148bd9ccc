package io.tidemark.ingest.cdc;

import io.tidemark.common.codec.ByteWriter;

/**
 * A place between two transactions of a log, with all that it takes to read on from there.
 * Immutable.
 */
public interface LogPosition {
    /** Rises along one server's log. */
    long offset();

    void write(ByteWriter out);
}
