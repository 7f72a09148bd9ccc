package io.tidemark.watermark.order;

import io.tidemark.common.change.BinaryRows;
import io.tidemark.common.change.Change;
import io.tidemark.common.change.Clocks;
import io.tidemark.common.change.Origin;
import io.tidemark.common.change.SourceShard;
import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import java.util.Arrays;
import java.util.function.Consumer;

/**
 * The rows that wait for their turn, duplicates included.
 *
 * <p>Nothing is ever looked up. A removal is queued like an addition, and the entries of equal rows
 * sort together, newest first. So on the way out each removal cancels the addition that came before
 * it. One that finds none, because the stream never took the row, cancels nothing.
 */
public final class PendingRows {
    private final SpillingQueue queue;
    private final int arity;
    private final int placeValues;
    private final ByteWriter scratch = new ByteWriter();
    private long sequence;
    private long count;

    /** Rows have {@code arity} columns, and their sort keys a time and {@code keyColumns}. */
    public PendingRows(SpillingQueue queue, int arity, int keyColumns) {
        this.queue = queue;
        this.arity = arity;
        this.placeValues = 1 + keyColumns;
    }

    /** Too low while removals that will cancel nothing are waiting. */
    public long count() {
        return Math.max(count, 0);
    }

    void add(SortableRow row, boolean snapshot, Origin origin) {
        startEntry(row)
                .writeLong(snapshot ? 1 : 0)
                .writeLong(origin.split())
                .writeText(origin.place())
                .writeLong(origin.offset())
                .writeLong(origin.commitMs())
                .writeLong(origin.processMs());
        SourceShard shard = origin.shard();
        if (!shard.equals(SourceShard.UNKNOWN)) {
            scratch.writeText(shard.server())
                    .writeText(shard.database())
                    .writeText(shard.schema())
                    .writeText(shard.table());
        }
        queue.add(scratch.toArray());
        count++;
    }

    /** A removal's entry is that of an addition, without the origin. */
    void remove(SortableRow row) {
        queue.add(startEntry(row).toArray());
        count--;
    }

    private ByteWriter startEntry(SortableRow row) {
        return scratch.clear()
                .append(row.sortKey().array())
                .writeBlock(BinaryRows.toBytes(row.image()))
                .writeLong(--sequence);
    }

    boolean hasAnyBefore(long endMs) {
        byte[] entry = queue.peek();
        return entry != null && new ByteReader(entry).readEpochMs() < endMs;
    }

    /**
     * Gives up the rows before a time as inserts, in order. It stops once it has taken {@code
     * enough} entries, but never between two of the same time. Returns the time of the last entry
     * that it took, or {@link Clocks#UNSET}.
     */
    long releaseBefore(long endMs, long enough, Consumer<Change> released) {
        long taken = 0;
        long lastMs = Clocks.UNSET;
        byte[] previous = new byte[0];
        int previousLength = 0;
        long removals = 0;
        for (byte[] entry = queue.peek(); entry != null; entry = queue.peek()) {
            long timeMs = new ByteReader(entry).readEpochMs();
            if (timeMs >= endMs || (taken++ >= enough && timeMs != lastMs)) {
                break;
            }
            lastMs = timeMs;
            queue.removeLowest();
            ByteReader in = new ByteReader(entry);
            for (int i = 0; i < placeValues; i++) {
                in.skip();
            }
            byte[] image = in.readBlock();
            if (!Arrays.equals(entry, 0, in.offset(), previous, 0, previousLength)) {
                removals = 0;
            }
            previous = entry;
            previousLength = in.offset();
            in.skip();
            count += in.hasMore() ? -1 : 1;
            if (!in.hasMore()) {
                removals++;
            } else if (removals > 0) {
                removals--;
            } else {
                released.accept(insertOf(image, in));
            }
        }
        return lastMs;
    }

    private Change insertOf(byte[] image, ByteReader in) {
        return new Change(
                null,
                BinaryRows.fromBytes(image, arity),
                in.readLong() == 1,
                new Origin(
                        in.readInt(),
                        in.readText(),
                        in.readLong(),
                        in.readLong(),
                        in.readLong(),
                        shardOf(in)),
                Clocks.NONE);
    }

    /** An entry ends early if its shard is unknown. */
    private static SourceShard shardOf(ByteReader in) {
        return in.hasMore()
                ? new SourceShard(in.readText(), in.readText(), in.readText(), in.readText())
                : SourceShard.UNKNOWN;
    }

    void save(ByteWriter out) {
        queue.save(out.writeLong(sequence).writeLong(count));
    }

    void restore(ByteReader in) {
        sequence = in.readLong();
        count = in.readLong();
        queue.restore(in);
    }
}
