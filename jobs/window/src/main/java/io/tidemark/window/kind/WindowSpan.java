package io.tidemark.window.kind;

import io.tidemark.window.aggregate.Moment;

/**
 * One window of a {@link Timeline}.
 *
 * @param from the rank of its first row
 * @param to the rank after its last row
 * @param closesAtMs by {@link WindowCloseRule}
 * @param hasEnd false for an event window that still waits for its end, and is never emitted
 */
public record WindowSpan(
        long from, long to, Moment start, Moment end, long closesAtMs, boolean hasEnd) {}
