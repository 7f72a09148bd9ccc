package io.tidemark.common.normalize;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidemark.common.change.Origin;
import io.tidemark.common.change.SourceOrder;
import io.tidemark.common.change.SourceShard;
import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.StoredFormat;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Which table of the source a message of another tool is about, and when it happened there. Kept
 * with each row, it tells whether a truncate has removed that row.
 *
 * @param shard a hash of the table's full name, which is odd if the message names a table at all
 */
record RowStamp(long shard, long commitMs, SourceOrder order) {
    /** What a truncate does to a row. */
    enum Fate {
        REMOVED,
        KEPT,
        IN_DOUBT
    }

    private static final StoredFormat FORMAT = new StoredFormat("row stamp", 1);

    /** MySQL logs when a statement began, so one that waited for a lock seems to be earlier. */
    private static final long LOCK_WAIT_MS = Duration.ofMinutes(10).toMillis();

    private static final int SECOND_MS = 1_000;

    /** Null for a bare row and for Tidemark's own changes, which no truncate follows. */
    static @Nullable RowStamp of(Origin origin) {
        SourceOrder order = origin.order();
        return order == null
                ? null
                : new RowStamp(hashOf(origin.shard()), origin.commitMs(), order);
    }

    /** FNV-1a. It is stored, so it must never change. */
    private static long hashOf(SourceShard shard) {
        long hash = 0xcbf29ce484222325L;
        for (String name :
                List.of(shard.server(), shard.database(), shard.schema(), shard.table())) {
            for (byte b : name.getBytes(UTF_8)) {
                hash = (hash ^ (b & 0xff)) * 0x100000001b3L;
            }
            hash = (hash ^ 0x100) * 0x100000001b3L;
        }
        return hash << 1 | (shard.table().isEmpty() ? 0 : 1);
    }

    boolean namesTable() {
        return (shard & 1) == 1;
    }

    /** Goes by the log, then by the commit time, the tool's own clock and the partition's order. */
    Fate under(RowStamp truncate) {
        if (shard != truncate.shard) {
            return namesTable() && truncate.namesTable() ? Fate.KEPT : Fate.IN_DOUBT;
        }
        SourceOrder other = truncate.order;
        int byLog = order.log() == other.log() ? compare(order.position(), other.position()) : 0;
        int byCommit = compareTimes(commitMs, truncate.commitMs);
        if (byLog != 0) {
            // Times that say the opposite by so much show that the log has started anew.
            boolean reset =
                    byLog == -byCommit && Math.abs(commitMs - truncate.commitMs) > LOCK_WAIT_MS;
            if (byLog < 0) {
                return reset ? Fate.KEPT : Fate.REMOVED;
            }
            return reset ? Fate.IN_DOUBT : Fate.KEPT;
        }
        if (byCommit < 0 && truncate.commitMs - commitMs <= LOCK_WAIT_MS && cameAfter(other)) {
            return Fate.IN_DOUBT;
        }
        int byTime = byCommit != 0 ? byCommit : compareTimes(order.sentMs(), other.sentMs());
        if (byTime != 0) {
            return byTime < 0 ? Fate.REMOVED : Fate.KEPT;
        } else if (order.split() != other.split()) {
            return Fate.IN_DOUBT;
        }
        return order.truncates() <= other.truncates() ? Fate.REMOVED : Fate.KEPT;
    }

    private boolean cameAfter(SourceOrder truncate) {
        return order.split() == truncate.split()
                ? order.truncates() > truncate.truncates()
                : compareTimes(order.sentMs(), truncate.sentMs()) > 0;
    }

    /** Zero if either is unknown. */
    private static int compare(long one, long other) {
        return one == 0 || other == 0 ? 0 : Integer.signum(Long.compare(one, other));
    }

    /** A whole second may stand for any time in it, since MySQL's log has no more. */
    private static int compareTimes(long oneMs, long otherMs) {
        boolean coarse = oneMs % SECOND_MS == 0 || otherMs % SECOND_MS == 0;
        return coarse && oneMs / SECOND_MS == otherMs / SECOND_MS ? 0 : compare(oneMs, otherMs);
    }

    byte[] toBytes() {
        return order.write(FORMAT.writer().writeLong(shard).writeLong(commitMs)).toArray();
    }

    static RowStamp of(byte[] stored) {
        ByteReader in = FORMAT.reader(stored);
        return new RowStamp(in.readLong(), in.readLong(), SourceOrder.read(in));
    }
}
