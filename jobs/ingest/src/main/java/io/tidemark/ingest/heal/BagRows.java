package io.tidemark.ingest.heal;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.change.MirrorEvent;
import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.codec.Bytes;
import io.tidemark.common.codec.StoredFormat;
import io.tidemark.common.mirror.MirrorTable;
import io.tidemark.ingest.follow.Report;
import io.tidemark.ingest.scan.MirrorSightings;
import io.tidemark.ingest.scan.Sighting;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.state.MapState;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a table without a key, as a count for each distinct row. Each copy of a row is sent
 * under a key of its own: the row's hash, and which copy it is. So all later operators see a table
 * with a key.
 *
 * <p>Say row A was sent twice, as. Its delete takes back A-2, and its next insert is
 * A-2 again. A scan counts each row, and adds the log's changes since its query began. It sends a
 * copy when that count passes the sent one, and its sweep deletes the copies above the count.
 *
 * <p>A change that comes between the scan's start and its first page may be in the query or not.
 * Such a row's count is only a lower bound, so the sweep spares one more copy for each such change.
 */
final class BagRows implements KnownRows {
    private static final StoredFormat FORMAT = new StoredFormat("bag counts", 1);

    /** A step of the sweep reads whole buckets. */
    private static final int BUCKETS = 1_024;

    private static final int HEADER = BUCKETS;
    private static final int ROWS_PER_STEP = 2_048;

    /** The counts of one row. All but {@code sent} hold for one pass. */
    private static final class Count {
        long sent;
        long pass;
        long counted;
        long doubted;

        long most() {
            return Math.max(counted + doubted, 0);
        }
    }

    /** Gives the map of one bucket. */
    interface Buckets {
        MapState<Bytes, byte[]> get(int bucket) throws Exception;
    }

    private final Buckets buckets;
    private final KnownTable table;

    private long pass;
    private long rows;
    private boolean scanning;
    private boolean awaitsFirstPage;
    private int sweepFrom = BUCKETS;

    /** Whether the sweep only forgets rows, since nothing tells which partition a row was in. */
    private boolean forgets;

    /** The last pass that may take back rows only because the table's columns have changed. */
    private long replacesUpTo = -1;

    private boolean changed;

    BagRows(Buckets buckets, KnownTable table) throws Exception {
        this.buckets = buckets;
        this.table = table;
        byte[] stored = buckets.get(HEADER).get(Bytes.EMPTY);
        if (stored != null) {
            ByteReader in = FORMAT.reader(stored);
            pass = in.readLong();
            rows = in.readLong();
            sweepFrom = in.readInt();
            forgets = in.readLong() == 1;
            replacesUpTo = in.readLong();
        }
    }

    void noteOtherColumns() {
        replacesUpTo = Long.MAX_VALUE;
        changed = true;
    }

    @Override
    public void take(Report.Rows report, KnownShard shard, boolean inSnapshot) throws Exception {
        boolean scanned = report.via() == Report.Via.SCAN;
        awaitsFirstPage &= !scanned;
        changed = true;
        for (Sighting row : report.rows()) {
            MapState<Bytes, byte[]> bucket = buckets.get(bucketOf(row.key()));
            Count count = countOf(bucket.get(row.key()));
            MirrorEvent.Row change = MirrorSightings.rowOf(row);
            count.doubted += awaitsFirstPage ? 1 : 0;
            count.counted += row.gone() ? -1 : awaitsFirstPage ? 0 : 1;
            if (row.gone() && count.sent > 0) {
                send(change, row.key(), count.sent--);
            } else if (!row.gone() && (!scanned || count.counted > count.sent)) {
                send(
                        scanned && inSnapshot ? change.as(MirrorEvent.Operation.READ) : change,
                        row.key(),
                        ++count.sent);
                if (scanned) {
                    table.countSent(shard);
                }
            }
            if (count.sent == 0 && !scanning) {
                bucket.remove(row.key());
            } else {
                bucket.put(row.key(), bytesOf(count));
            }
        }
    }

    private static int bucketOf(Bytes hash) {
        return Math.floorMod(new ByteReader(hash.array()).readLong(), BUCKETS);
    }

    private Count countOf(byte @Nullable [] stored) {
        Count count = new Count();
        count.pass = pass;
        if (stored != null) {
            ByteReader in = new ByteReader(stored);
            count.sent = in.readLong();
            if (in.readLong() == pass) {
                count.counted = in.readLong();
                count.doubted = in.readLong();
            }
        }
        return count;
    }

    private static byte[] bytesOf(Count count) {
        return new ByteWriter()
                .writeLong(count.sent)
                .writeLong(count.pass)
                .writeLong(count.counted)
                .writeLong(count.doubted)
                .toArray();
    }

    private void send(MirrorEvent.Row change, Bytes hash, long copy) {
        List<@Nullable String> cells = new ArrayList<>(change.cells());
        cells.set(cells.size() - 1, keyOf(hash, copy));
        rows += change.operation().removes() ? -1 : 1;
        table.emit(
                new MirrorEvent.Row(
                        change.table(),
                        change.operation(),
                        cells,
                        change.commitMs(),
                        change.processMs()));
    }

    private static String keyOf(Bytes hash, long copy) {
        ByteReader in = new ByteReader(hash.array());
        return HexFormat.of().toHexDigits(in.readLong())
                + HexFormat.of().toHexDigits(in.readLong())
                + "-"
                + copy;
    }

    /** A sweep that has not ended is left to this scan's. */
    @Override
    public void beginScan() {
        pass++;
        scanning = true;
        awaitsFirstPage = true;
        forgets &= sweepFrom < BUCKETS;
        replacesUpTo =
                sweepFrom < BUCKETS && replacesUpTo == pass - 1 ? Long.MAX_VALUE : replacesUpTo;
        sweepFrom = BUCKETS;
        changed = true;
    }

    @Override
    public void endScan(boolean lostPartitions) {
        scanning = false;
        awaitsFirstPage = false;
        forgets |= lostPartitions;
        replacesUpTo = Math.min(replacesUpTo, pass);
        sweepFrom = 0;
        changed = true;
    }

    @Override
    public boolean sweep(KnownShard shard) throws Exception {
        MirrorTable definition = requireNonNull(table.capture().tracked()).table();
        MirrorEvent.Operation removal =
                replacesUpTo == pass ? MirrorEvent.Operation.REPLACE : MirrorEvent.Operation.DELETE;
        for (int seen = 0; seen < ROWS_PER_STEP && sweepFrom < BUCKETS; sweepFrom++) {
            Map<Bytes, Count> due = new HashMap<>();
            for (Map.Entry<Bytes, byte[]> row : buckets.get(sweepFrom).entries()) {
                Count count = countOf(row.getValue());
                if (count.sent == 0 || count.most() < count.sent) {
                    due.put(row.getKey(), count);
                }
                seen++;
            }
            for (Map.Entry<Bytes, Count> row : due.entrySet()) {
                Count count = row.getValue();
                for (; count.sent > count.most(); count.sent--, rows--) {
                    if (!forgets) {
                        table.emit(
                                MirrorEvent.Row.removal(
                                        definition,
                                        removal,
                                        List.of(keyOf(row.getKey(), count.sent))));
                        table.countSent(shard);
                    }
                }
                if (count.sent == 0) {
                    buckets.get(sweepFrom).remove(row.getKey());
                } else {
                    buckets.get(sweepFrom).put(row.getKey(), bytesOf(count));
                }
            }
        }
        changed = true;
        return sweepFrom == BUCKETS;
    }

    @Override
    public long count() {
        return rows;
    }

    @Override
    public void clear() throws Exception {
        for (int bucket = 0; bucket <= HEADER; bucket++) {
            buckets.get(bucket).clear();
        }
        changed = false;
    }

    @Override
    public void flush() throws Exception {
        if (changed) {
            changed = false;
            buckets.get(HEADER)
                    .put(
                            Bytes.EMPTY,
                            FORMAT.writer()
                                    .writeLong(pass)
                                    .writeLong(rows)
                                    .writeLong(sweepFrom)
                                    .writeLong(forgets ? 1 : 0)
                                    .writeLong(replacesUpTo)
                                    .toArray());
        }
    }
}
