package io.tidemark.window.engine;

import io.tidemark.common.codec.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * Takes the changes of the windows that have rows. An old one is always the one that was last
 * given.
 */
interface WindowChanges {
    void change(
            Bytes partition, ResultRow.@Nullable Window before, ResultRow.@Nullable Window after);
}
