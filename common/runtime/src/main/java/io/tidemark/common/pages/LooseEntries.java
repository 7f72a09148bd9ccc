package io.tidemark.common.pages;

import io.tidemark.common.codec.Bytes;
import org.jspecify.annotations.Nullable;

/** The entries of a {@link PagedValueState} that are in no page. */
public interface LooseEntries {
    int keyGroupOf(Bytes key);

    byte @Nullable [] get(Bytes key) throws Exception;

    /** Null removes the key. */
    void put(Bytes key, byte @Nullable [] value) throws Exception;

    /** Must come in each checkpoint. */
    default void flush() throws Exception {}
}
