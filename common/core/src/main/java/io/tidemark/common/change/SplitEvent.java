package io.tidemark.common.change;

/**
 * A source's report on one split, such as a Kafka partition. It comes after the changes that it
 * covers. The event-time operator, directly after the source, consumes these.
 */
public record SplitEvent(Kind kind, int split, long value) implements Event {
    /** What happened, and what {@code value} then holds. */
    public enum Kind {
        /** This reader has the split. The value is the number of splits of the table. */
        OPENED,
        SNAPSHOT_STARTED,
        SNAPSHOT_ENDED,
        /** All rows of the table follow, so earlier changes need not have been read. */
        WHOLE_TABLE,
        /**
         * The split's writer publishes watermarks. The value is its watermark, or {@link
         * Clocks#UNSET}.
         */
        WATERMARK,
        /** The rows that follow lack the header of a writer that publishes watermarks. */
        UNMARKED,
        /** The value is the writer's watermark as {@link EarlyFireTimes#clocks} would have it. */
        EARLY_WATERMARK,
        /**
         * The upstream job's source was at rest at this event time. Until its watermark moves
         * again, that job emits each result as soon as the wall clock passes it.
         */
        REST,
        /** All that was written before the value, a wall-clock time, has been delivered. */
        CAUGHT_UP,
        /** Comes just before CAUGHT_UP, from a topic. The value is the offset that was reached. */
        REACHED,
        /**
         * The next change is exact, if so many such came before it in the split as the value says.
         */
        EXACT,

        /** Much is waiting to be read. */
        BACKLOG,
        /** A little is unread, or a transaction is open, or the source cannot tell. */
        PENDING,
        /** The split was fully read at some moment since the last BACKLOG, PENDING or DRAINED. */
        DRAINED,
        /** This reader has come to the end of all its splits, if it had any. */
        INPUT_ENDED
    }

    public static SplitEvent of(Kind kind, int split) {
        return new SplitEvent(kind, split, 0);
    }

    public static SplitEvent opened(int split, int splitCount) {
        return new SplitEvent(Kind.OPENED, split, splitCount);
    }

    public static SplitEvent snapshot(int split, boolean started) {
        return of(started ? Kind.SNAPSHOT_STARTED : Kind.SNAPSHOT_ENDED, split);
    }

    public static SplitEvent watermark(int split, long watermarkMs) {
        return new SplitEvent(Kind.WATERMARK, split, watermarkMs);
    }

    public static SplitEvent earlyWatermark(int split, long watermarkMs) {
        return new SplitEvent(Kind.EARLY_WATERMARK, split, watermarkMs);
    }

    public static SplitEvent rest(int split, long timeMs) {
        return new SplitEvent(Kind.REST, split, timeMs);
    }

    public static SplitEvent caughtUp(int split, long epochMs) {
        return new SplitEvent(Kind.CAUGHT_UP, split, epochMs);
    }
}
