package io.tidemark.ingest.heal;

import io.tidemark.common.change.Event;
import io.tidemark.common.change.SplitEvent;
import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.codec.Bytes;
import io.tidemark.common.reconcile.Reconciler;
import io.tidemark.ingest.follow.Report;
import io.tidemark.ingest.follow.ScanKind;
import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.DatabaseIdentity;
import io.tidemark.ingest.table.StoredTexts;
import io.tidemark.ingest.table.TableRef;
import io.tidemark.ingest.table.TrackedTable;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.flink.api.common.state.MapState;

/**
 * Turns one table's reports into changes. It knows the rows that were sent for each shard, so a
 * scan or a poll sends only those that differ, and a scan's end deletes those that it did not meet.
 */
final class KnownTable {
    /** The operator's keyed state, as a map under any key. */
    interface Maps {
        MapState<Bytes, byte[]> under(Bytes key);
    }

    private final Maps maps;
    private final ScanMetrics scans;
    private final Consumer<Event> out;
    private final Map<TableRef, KnownShard> shards = new LinkedHashMap<>();
    private final Map<TableRef, KnownRows> sent = new HashMap<>();

    private CaptureSpec capture;
    private RowForm form;
    private DatabaseIdentity identity = DatabaseIdentity.UNKNOWN;
    private boolean snapshotEnded;
    private boolean snapshotEndIsDue;

    KnownTable(CaptureSpec capture, Maps maps, ScanMetrics scans, Consumer<Event> out) {
        this.capture = capture;
        this.form = formOf(capture);
        this.maps = maps;
        this.scans = scans;
        this.out = out;
    }

    private static RowForm formOf(CaptureSpec capture) {
        TrackedTable tracked = capture.tracked();
        return tracked == null ? new RowForm.Typed(capture) : new RowForm.Texts(tracked.table());
    }

    /** For a table of a mirror. */
    void redefine(CaptureSpec next) {
        capture = next;
        form = formOf(next);
    }

    CaptureSpec capture() {
        return capture;
    }

    RowForm form() {
        return form;
    }

    void emit(Event event) {
        out.accept(event);
    }

    void countSent(KnownShard shard) {
        scans.sent(shard);
    }

    private KnownShard shardOf(TableRef ref) {
        return shards.computeIfAbsent(ref, KnownShard::new);
    }

    KnownRows sentOf(TableRef ref) throws Exception {
        KnownRows rows = sent.get(ref);
        if (rows == null) {
            Bytes key = new Bytes(new ByteWriter().writeText(ref.toString()).toArray());
            rows =
                    capture.shape().hasKey()
                            ? new KeyedRows(new Reconciler(() -> maps.under(key)), this)
                            : new BagRows(
                                    bucket ->
                                            maps.under(
                                                    new Bytes(
                                                            new ByteWriter()
                                                                    .append(key.array())
                                                                    .writeLong(bucket)
                                                                    .toArray())),
                                    this);
            sent.put(ref, rows);
        }
        shardOf(ref);
        return rows;
    }

    void take(Report report) throws Exception {
        if (report instanceof Report.Rows rows) {
            sentOf(rows.shard()).take(rows, shardOf(rows.shard()), !snapshotEnded);
            shardOf(rows.shard())
                    .countScanned(rows.via() == Report.Via.SCAN ? rows.rows().size() : 0);
        } else if (report instanceof Report.Status status) {
            // The source forgets the identity when the URL names another database.
            if (!status.identity().equals(DatabaseIdentity.UNKNOWN)) {
                identity.demandSame(status.identity(), capture);
                identity = status.identity();
            }
            scans.stoppedBy(status.stoppedBy());
        } else if (report instanceof Report.Snapshot snapshot) {
            snapshotEndIsDue = snapshot.ended();
            if (!snapshot.ended() && !snapshotEnded) {
                emit(SplitEvent.snapshot(0, true));
            }
            endSnapshotIfSwept();
        } else if (report instanceof Report.ScanStarted started) {
            begin(started);
        } else if (report instanceof Report.ScanEnded ended) {
            KnownRows rows = sentOf(ended.shard());
            List<String> dropped =
                    shardOf(ended.shard()).end(ended.partitions(), ended.keyColumns());
            rows.endScan(!dropped.isEmpty());
            dropped.forEach(partition -> scans.dropped(ended.shard(), partition));
            sweep();
        } else if (report instanceof Report.ShardGone gone) {
            shardOf(gone.shard()).abandonScan();
        }
        scans.show(shards.values());
    }

    private void begin(Report.ScanStarted started) throws Exception {
        KnownRows rows = sentOf(started.shard());
        rows.beginScan();
        // A source that has lost its state takes the table for new.
        ScanKind kind =
                started.kind() == ScanKind.SNAPSHOT && snapshotEnded
                        ? ScanKind.HEAL
                        : started.kind();
        shardOf(started.shard())
                .begin(
                        kind,
                        kind == started.kind() ? started.cause() : "its log is another",
                        rows.count() > 0 ? rows.count() : started.estimatedRows(),
                        started.partitions());
        scans.started(shardOf(started.shard()));
    }

    boolean isSweeping() {
        return shards.values().stream().anyMatch(KnownShard::isSweeping);
    }

    /** Each step is short, so that checkpoints and the other tables pass in between. */
    void sweep() throws Exception {
        for (KnownShard shard : shards.values()) {
            if (shard.isSweeping() && sentOf(shard.ref()).sweep(shard) && shard.swept()) {
                scans.ended(shard);
            }
        }
        scans.show(shards.values());
        endSnapshotIfSwept();
    }

    private void endSnapshotIfSwept() {
        // A mirror says so only once, and its sweep has no row of an earlier load to delete.
        if (snapshotEndIsDue && (snapshotEnded || capture.mirror() != null || !isSweeping())) {
            snapshotEndIsDue = false;
            snapshotEnded = true;
            emit(SplitEvent.snapshot(0, false));
        }
    }

    /** Forgets all rows, so that the next scan sends each. */
    void clear() throws Exception {
        for (TableRef shard : shards.keySet()) {
            sentOf(shard).clear();
        }
        sent.clear();
        shards.clear();
        identity = DatabaseIdentity.UNKNOWN;
        snapshotEnded = false;
        snapshotEndIsDue = false;
        scans.show(shards.values());
    }

    /** Must come before each checkpoint. */
    void flush() throws Exception {
        for (KnownRows rows : sent.values()) {
            rows.flush();
        }
    }

    void write(ByteWriter into) {
        identity.write(into);
        scans.write(into.writeLong(snapshotEnded ? 1 : 0));
        into.writeLong(shards.size());
        shards.values().forEach(shard -> shard.write(into));
    }

    void restore(ByteReader stored) {
        identity = DatabaseIdentity.read(stored);
        snapshotEnded = stored.readLong() == 1;
        scans.restore(stored);
        StoredTexts.read(stored, KnownShard::read).forEach(shard -> shards.put(shard.ref(), shard));
        scans.show(shards.values());
    }
}
