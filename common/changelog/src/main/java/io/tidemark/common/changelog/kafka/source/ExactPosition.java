package io.tidemark.common.changelog.kafka.source;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import java.util.Map;

/**
 * How far one partition has been read past a dormant key index, and how far the index has been
 * seeded with that. Each number only rises.
 */
final class ExactPosition {
    /** The exact changes that have passed, and the offset after the last. */
    long changes;

    long end;

    /** The same of those that have been read again, as seeds. */
    long seeds;

    long seededUpTo;

    /** When the first seed was read. */
    long seedingSinceMs;

    /** The offset of the record that waits for the index to wake, or -1. */
    long waiting = -1;

    boolean waitingWasSent;

    boolean isWaiting() {
        return waiting >= 0 && !waitingWasSent;
    }

    static void write(Map<Integer, ExactPosition> positions, ByteWriter out) {
        positions.forEach(
                (partition, position) ->
                        out.writeLong(partition)
                                .writeLong(position.changes)
                                .writeLong(position.end)
                                .writeLong(position.seeds)
                                .writeLong(position.seededUpTo)
                                .writeLong(position.seedingSinceMs)
                                .writeLong(position.waiting)
                                .writeLong(position.waitingWasSent ? 1 : 0));
    }

    /**
     * Adds what one subtask has written. Its copies of other subtasks' partitions are stale, and so
     * lower.
     */
    static void merge(ByteReader in, Map<Integer, ExactPosition> positions) {
        while (in.hasMore()) {
            ExactPosition position =
                    positions.computeIfAbsent(in.readInt(), unused -> new ExactPosition());
            position.changes = Math.max(position.changes, in.readLong());
            position.end = Math.max(position.end, in.readLong());
            position.seeds = Math.max(position.seeds, in.readLong());
            position.seededUpTo = Math.max(position.seededUpTo, in.readLong());
            position.seedingSinceMs = Math.max(position.seedingSinceMs, in.readLong());
            position.waiting = Math.max(position.waiting, in.readLong());
            position.waitingWasSent |= in.readLong() == 1;
        }
    }
}
