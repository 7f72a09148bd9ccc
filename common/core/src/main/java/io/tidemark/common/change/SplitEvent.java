package io.tidemark.common.change;

/**
 * News from a source about one of its input partitions, which we call splits. It follows the
 * split's changes that it speaks of. Only the clock, which stands right behind the source, sees
 * these.
 */
public record SplitEvent(Kind kind, int split, long value) implements Event {
    /** What happened, and what {@code value} then holds. */
    public enum Kind {
        /** This reader has the split. The value is the number of splits of the table. */
        OPENED,
        SNAPSHOT_STARTED,
        SNAPSHOT_ENDED,
        /** Every row of the table follows, so whatever came before may be missing. */
        WHOLE_TABLE,
        /**
         * The split's writer publishes watermarks. The value is its watermark, or {@link
         * Clocks#UNSET}.
         */
        WATERMARK,
        /** The value is the writer's watermark as {@link EarlyFireTimes#clocks} would have it. */
        EARLY_WATERMARK,
        /**
         * The writer's source was at rest at the value, an event time. Until one of its watermarks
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
