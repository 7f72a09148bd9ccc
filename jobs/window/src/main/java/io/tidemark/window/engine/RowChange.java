package io.tidemark.window.engine;

import io.tidemark.common.change.Clocks;
import org.jspecify.annotations.Nullable;

/**
 * What one change does to one partition: the entry that it removes, and the entry that it adds.
 *
 * @param doubtful whether the removed entry may never have been added
 * @param watermarkMs the watermark at the late-data filter, or {@link Clocks#UNSET} if the input
 *     has several splits and so no common order
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and copies would cost.
public record RowChange(
        byte @Nullable [] removed, byte @Nullable [] added, boolean doubtful, long watermarkMs) {}
