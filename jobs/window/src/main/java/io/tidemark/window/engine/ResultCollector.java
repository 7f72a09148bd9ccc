package io.tidemark.window.engine;

import io.tidemark.common.codec.Bytes;
import org.jspecify.annotations.Nullable;

/** Takes the changes of a result. An old row is always the one that was last sent. */
public interface ResultCollector {
    void change(Bytes partition, @Nullable ResultRow before, @Nullable ResultRow after);

    /**
     * Says that, after the changes which are due, none comes for a window that starts before this
     * time.
     */
    default void finalBefore(Bytes partition, long startMs) {}

    /** Says that the gap before a window is too long to fill. */
    default void leftUnfilled(ResultRow.Window next) {}
}
