package io.tidemark.common.change;

import org.jspecify.annotations.Nullable;

/**
 * Where and when a change entered the pipeline.
 *
 * @param lane the input partition that delivered it
 * @param place a file, a topic's partition or a log; empty for a computed row
 * @param offset the line or the offset within the place
 * @param commitMs when the source committed it, or 0 if that is not known
 * @param processMs when the first job of the pipeline read or computed it
 */
public record Origin(
        int lane, String place, long offset, long commitMs, long processMs, Shard shard) {
    public Origin(int lane, String place, long offset, long commitMs, long processMs) {
        this(lane, place, offset, commitMs, processMs, Shard.UNKNOWN);
    }

    public static Origin computed() {
        return computed(Shard.UNKNOWN);
    }

    public static Origin computed(Shard shard) {
        return new Origin(0, "", 0, 0, System.currentTimeMillis(), shard);
    }

    /** The same place, with what a message says of its change. */
    public Origin stamped(long newCommitMs, long newProcessMs, Shard newShard) {
        return new Origin(lane, place, offset, newCommitMs, newProcessMs, newShard);
    }

    public @Nullable String position() {
        return place.isEmpty() ? null : place + ":" + offset;
    }
}
