package io.tidemark.window.engine;

import io.tidemark.common.change.Clocks;
import org.jspecify.annotations.Nullable;

/**
 * What one change does to one partition: the entry that goes, and the entry that comes.
 *
 * @param doubtful whether the entry that goes may never have been added
 * @param watermarkMs the watermark by which it was judged, or {@link Clocks#UNSET} if rows have no
 *     common order
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and copies would cost.
public record RowChange(
        byte @Nullable [] removed, byte @Nullable [] added, boolean doubtful, long watermarkMs) {}
