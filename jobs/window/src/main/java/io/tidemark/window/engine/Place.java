package io.tidemark.window.engine;

import io.tidemark.window.aggregate.Moment;
import io.tidemark.window.kind.TimeRange;

/**
 * What tells a window from the others of its partition: its start or its end, and then a number.
 */
record Place(Moment time, int sequence) {
    static final Place NONE = new Place(Moment.of(TimeRange.BEGINNING), 0);

    /** The place of the window after this one. */
    Place following(Moment nextTime) {
        return new Place(nextTime, nextTime.equals(time) ? sequence + 1 : 0);
    }

    /** Sorts right before the entry of the window at this place. */
    byte[] key() {
        return ResultRow.Window.key(time, sequence).toArray();
    }

    /** Sorts right after it. */
    byte[] keyAfter() {
        return ResultRow.Window.key(time, sequence + 1).toArray();
    }

    static byte[] keyOf(long timeMs) {
        return new Place(Moment.of(timeMs), 0).key();
    }
}
