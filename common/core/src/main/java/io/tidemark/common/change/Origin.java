package io.tidemark.common.change;

import org.jspecify.annotations.Nullable;

/**
 * Where and when a change entered the pipeline.
 *
 * @param split the input partition that delivered it
 * @param place a file, a topic's partition or a log; empty for a computed row
 * @param offset the line or the offset within the place
 * @param commitMs when the source committed it, or 0 if that is not known
 * @param processMs when the first job of the pipeline read or computed it
 * @param order null unless it came in another tool's envelope
 */
public record Origin(
        int split,
        String place,
        long offset,
        long commitMs,
        long processMs,
        SourceShard shard,
        @Nullable SourceOrder order) {
    public Origin(
            int split,
            String place,
            long offset,
            long commitMs,
            long processMs,
            SourceShard shard) {
        this(split, place, offset, commitMs, processMs, shard, null);
    }

    public Origin(int split, String place, long offset, long commitMs, long processMs) {
        this(split, place, offset, commitMs, processMs, SourceShard.UNKNOWN);
    }

    public static Origin computed() {
        return computed(SourceShard.UNKNOWN);
    }

    public static Origin computed(SourceShard shard) {
        return new Origin(0, "", 0, 0, System.currentTimeMillis(), shard);
    }

    /** The same place, with what a message says of its change. */
    public Origin stamped(
            long newCommitMs,
            long newProcessMs,
            SourceShard newShard,
            @Nullable SourceOrder newOrder) {
        return new Origin(split, place, offset, newCommitMs, newProcessMs, newShard, newOrder);
    }

    public Origin withOrder(@Nullable SourceOrder newOrder) {
        return stamped(commitMs, processMs, shard, newOrder);
    }

    public @Nullable String position() {
        return place.isEmpty() ? null : place + ":" + offset;
    }
}
