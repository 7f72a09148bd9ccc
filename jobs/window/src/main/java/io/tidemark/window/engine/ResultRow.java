package io.tidemark.window.engine;

import io.tidemark.common.codec.Bytes;
import io.tidemark.window.aggregate.Moment;
import org.jspecify.annotations.Nullable;

/** A row of a stream's result, ahead of its select list. */
public sealed interface ResultRow {
    Moment start();

    Moment end();

    /**
     * A window with rows.
     *
     * @param sequence how many windows before it have its time
     * @param values one for each aggregate
     */
    record Window(Moment start, Moment end, int sequence, Bytes values) implements ResultRow {}

    /** An empty window, with those of its neighbours that its values come from. */
    record Gap(Moment start, Moment end, @Nullable Window previous, @Nullable Window next)
            implements ResultRow {}
}
