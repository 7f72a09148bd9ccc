package io.tidemark.watermark.order;

import io.tidemark.common.codec.Bytes;
import org.jspecify.annotations.Nullable;

/** A map that is on disk, and is part of each checkpoint. */
public interface PageStore {
    byte @Nullable [] get(Bytes key);

    /** Null removes the key. */
    void put(Bytes key, byte @Nullable [] value);
}
