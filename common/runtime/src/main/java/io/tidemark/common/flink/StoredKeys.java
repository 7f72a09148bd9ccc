package io.tidemark.common.flink;

import io.tidemark.common.codec.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * Walks the keys of a state. It may stay open while the state changes and checkpoints pass. After
 * the last key it starts afresh.
 */
public interface StoredKeys extends AutoCloseable {
    /** Whether a walk has begun, and not ended. */
    boolean isOpen();

    /** Null after the last key. */
    @Nullable Bytes next() throws Exception;

    @Override
    void close();
}
