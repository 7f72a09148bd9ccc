package io.tidemark.watermark.order;

import io.tidemark.common.change.Change;
import io.tidemark.common.change.Clocks;
import io.tidemark.common.change.Origin;
import org.jspecify.annotations.Nullable;

/** The halves of a change that its stream admitted, of which at least one is there. */
public record SortableChange(
        @Nullable SortableRow removed,
        @Nullable SortableRow added,
        boolean snapshot,
        Origin origin) {

    /** The same change of the result, if only these halves are shown. */
    public Change toChange(@Nullable SortableRow before, @Nullable SortableRow after) {
        return new Change(
                before == null ? null : before.image(),
                after == null ? null : after.image(),
                snapshot,
                origin,
                Clocks.NONE);
    }
}
