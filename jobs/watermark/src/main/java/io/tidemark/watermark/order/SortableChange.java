package io.tidemark.watermark.order;

import io.tidemark.common.change.Change;
import io.tidemark.common.change.Clocks;
import io.tidemark.common.change.Origin;
import org.jspecify.annotations.Nullable;

/** The old and the new row of a change that passed the late-data filter. One may be null. */
public record SortableChange(
        @Nullable SortableRow removed,
        @Nullable SortableRow added,
        boolean snapshot,
        Origin origin) {

    /** This change as a change of the result, with only the given rows. */
    public Change toChange(@Nullable SortableRow before, @Nullable SortableRow after) {
        return new Change(
                before == null ? null : before.image(),
                after == null ? null : after.image(),
                snapshot,
                origin,
                Clocks.NONE);
    }
}
