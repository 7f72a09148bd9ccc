package io.tidemark.common.change;

/**
 * News from a source about one of its input partitions, which we call lanes. It follows the lane's
 * changes that it speaks of. Only the clock, which stands right behind the source, sees these.
 */
public record LaneSignal(Kind kind, int lane, long value) implements Event {
    /** What happened, and what {@code value} then holds. */
    public enum Kind {
        /** This reader has the lane. The value is the number of lanes of the table. */
        OPENED,
        SNAPSHOT_STARTED,
        SNAPSHOT_ENDED,
        /** Every row of the table follows, so whatever came before may be missing. */
        WHOLE_TABLE,
        /** The lane's writer publishes marks. The value is its mark, or {@link Clocks#UNSET}. */
        MARK,
        /** The value is the writer's mark as {@link Early#clocks} would have it. */
        EARLY_MARK,
        /**
         * The writer's source was at rest at the value, an event time. Until one of its marks
         * moves, it sends each result as soon as its time has passed.
         */
        REST,
        /** All that was written before the value, a wall-clock time, has been delivered. */
        CAUGHT_UP,
        /** Much is waiting to be read. */
        BACKLOG,
        /** A little is unread, or a transaction is open, or the source cannot tell. */
        PENDING,
        /** Nothing was unread, at some moment after the previous report of these three. */
        DRAINED,
        /** This reader has come to the end of all its lanes, if it had any. */
        INPUT_ENDED
    }

    public static LaneSignal of(Kind kind, int lane) {
        return new LaneSignal(kind, lane, 0);
    }

    public static LaneSignal opened(int lane, int laneCount) {
        return new LaneSignal(Kind.OPENED, lane, laneCount);
    }

    public static LaneSignal snapshot(int lane, boolean started) {
        return of(started ? Kind.SNAPSHOT_STARTED : Kind.SNAPSHOT_ENDED, lane);
    }

    public static LaneSignal mark(int lane, long markMs) {
        return new LaneSignal(Kind.MARK, lane, markMs);
    }

    public static LaneSignal earlyMark(int lane, long markMs) {
        return new LaneSignal(Kind.EARLY_MARK, lane, markMs);
    }

    public static LaneSignal rest(int lane, long timeMs) {
        return new LaneSignal(Kind.REST, lane, timeMs);
    }

    public static LaneSignal caughtUp(int lane, long epochMs) {
        return new LaneSignal(Kind.CAUGHT_UP, lane, epochMs);
    }
}
