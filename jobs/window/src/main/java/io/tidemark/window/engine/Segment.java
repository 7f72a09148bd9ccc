package io.tidemark.window.engine;

import io.tidemark.common.bytes.ByteReader;
import io.tidemark.common.bytes.ByteWriter;
import io.tidemark.common.bytes.Bytes;
import io.tidemark.common.bytes.StoredFormat;
import io.tidemark.window.aggregate.Aggregate;
import io.tidemark.window.aggregate.Entry;
import io.tidemark.window.aggregate.Summary;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A stretch of a pane's rows, in entry order: their summary, and a log of their additions and
 * removals. Changes gather on the heap and reach the store as one chunk.
 */
final class Segment {
    /** A chunk is a run of records, each an entry and how many copies were added or removed. */
    private static final StoredFormat CHUNK = new StoredFormat("window log", 1);

    final int id;

    /** No entry of this segment is lower, unless it is the pane's first. */
    final byte[] lowerBound;

    final Summary summary;
    private byte[] highest;
    private long rows;
    private int records;
    private boolean stored;
    private @Nullable ByteWriter pending;

    Segment(int id, byte[] lowerBound, List<Aggregate> aggregates) {
        this.id = id;
        this.lowerBound = lowerBound;
        this.highest = lowerBound;
        this.summary = new Summary(aggregates);
    }

    long rows() {
        return rows;
    }

    /** The length of the log. */
    int records() {
        return records;
    }

    boolean isBelow(byte[] entry) {
        return Arrays.compareUnsigned(highest, entry) < 0;
    }

    void add(Entry row, long copies) {
        for (long i = 0; i < copies; i++) {
            summary.add(row);
        }
        if (isBelow(row.bytes())) {
            highest = row.bytes();
        }
        log(row.bytes(), copies);
    }

    void remove(Entry row) {
        summary.remove(row);
        log(row.bytes(), -1);
    }

    private void log(byte[] entry, long copies) {
        if (pending == null) {
            pending = CHUNK.writer();
        }
        pending.writeBlock(entry).writeLong(copies);
        rows += copies;
        records++;
    }

    /** The entries that are left, with how many copies each has. */
    Map<Bytes, Long> replay(PaneId pane, PaneStore store) throws Exception {
        Map<Bytes, Long> live = new LinkedHashMap<>(records * 2);
        if (stored) {
            for (byte[] chunk : store.log(pane, id)) {
                replay(chunk, live);
            }
        }
        if (pending != null) {
            replay(pending.toArray(), live);
        }
        return live;
    }

    private static void replay(byte[] chunk, Map<Bytes, Long> live) {
        for (ByteReader in = CHUNK.reader(chunk); in.hasMore(); ) {
            Bytes entry = new Bytes(in.readBlock());
            long copies = in.readLong();
            // A removal of what was never added has no effect.
            live.compute(
                    entry,
                    (same, held) -> {
                        long left = copies + (held == null ? 0 : held);
                        return left > 0 ? left : null;
                    });
        }
    }

    void deleteLog(PaneId pane, PaneStore store) throws Exception {
        if (stored) {
            store.deleteLog(pane, id);
        }
    }

    /** Appends what is pending to the log, and describes the segment for the pane's header. */
    void save(PaneId pane, PaneStore store, ByteWriter header) throws Exception {
        if (pending != null) {
            store.appendToLog(pane, id, pending.toArray());
            pending = null;
            stored = true;
        }
        header.writeLong(id)
                .writeBlock(lowerBound)
                .writeBlock(highest)
                .writeLong(rows)
                .writeLong(records);
        summary.write(header);
    }

    static Segment load(ByteReader header, List<Aggregate> aggregates) {
        Segment segment = new Segment(header.readInt(), header.readBlock(), aggregates);
        segment.highest = header.readBlock();
        segment.rows = header.readLong();
        segment.records = header.readInt();
        segment.summary.read(header);
        segment.stored = true;
        return segment;
    }
}
