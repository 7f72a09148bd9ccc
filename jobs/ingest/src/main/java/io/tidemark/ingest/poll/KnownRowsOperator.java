package io.tidemark.ingest.poll;

import io.tidemark.common.change.TableShape;
import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.codec.Bytes;
import io.tidemark.common.codec.StoredFormat;
import io.tidemark.common.runtime.BaseOperator;
import io.tidemark.common.runtime.BytesSerializer;
import io.tidemark.common.runtime.Initializer;
import io.tidemark.common.state.RepairRequest;
import io.tidemark.common.state.UnionState;
import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.StartupMode;
import io.tidemark.ingest.table.TableRef;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamUtils;

/**
 * Turns polled rows into changes. It keeps a hash of each row and drops the rows that have not
 * changed. At the end of a comparison, which is a full scan, it deletes the rows that the scan did
 * not see.
 *
 * <p>The key index cannot do this: it frees old rows, and a plain copy has none. It runs as one
 * subtask, with a map for each table, so that a comparison's end reads that map in sequence.
 */
final class KnownRowsOperator extends BaseOperator<PolledPage, PolledPage> {
    private static final long serialVersionUID = 1L;

    /** The number of the comparison that last saw the row, and its hash. */
    private static final StoredFormat ROW = new StoredFormat("known row", 1);

    private static final StoredFormat COUNTS = new StoredFormat("known rows", 1);
    private static final int GONE_PER_PAGE = 1_000;

    private final TableShape shape;
    private final boolean knowsAllRows;
    private final RepairRequest reread;
    private transient MapState<Bytes, byte[]> rows;
    private transient UnionState state;
    private transient Map<Bytes, RowCounts> rowCounts;

    /** A table's rows, and how many of them its current comparison has yet to see. */
    private static final class RowCounts {
        long comparison;
        long known;
        long unseen;
    }

    private KnownRowsOperator(CaptureSpec capture, RepairRequest reread) {
        this.reread = reread;
        this.shape = capture.shape();
        this.knowsAllRows = capture.startup() != StartupMode.LATEST;
    }

    static DataStream<PolledPage> filter(
            DataStream<PolledPage> pages, CaptureSpec capture, RepairRequest reread, String uid) {
        return new KnownRowsOperator(capture, reread)
                .chainedTo(
                        DataStreamUtils.reinterpretAsKeyedStream(
                                pages, KnownRowsOperator::keyOf, BytesSerializer.TYPE),
                        uid + "/known-rows",
                        PolledPage.TYPE);
    }

    private static Bytes keyOf(PolledPage page) {
        return new Bytes(new ByteWriter().writeText(page.table().toString()).toArray());
    }

    @Initializer
    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        rows =
                context.getKeyedStateStore()
                        .getMapState(
                                new MapStateDescriptor<>(
                                        "rows",
                                        BytesSerializer.INSTANCE,
                                        BytePrimitiveArraySerializer.INSTANCE));
        state = new UnionState(context, COUNTS);
        rowCounts = new HashMap<>();
        for (ByteReader stored : state.restored()) {
            while (stored.hasMore()) {
                RowCounts counts = new RowCounts();
                rowCounts.put(new Bytes(stored.readBlock()), counts);
                counts.comparison = stored.readLong();
                counts.known = stored.readLong();
                counts.unseen = stored.readLong();
            }
        }
        if (reread.claim(context)) {
            for (Bytes table : rowCounts.keySet()) {
                setCurrentKey(table);
                rows.clear();
            }
            rowCounts.clear();
        }
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        state.store(
                out ->
                        rowCounts.forEach(
                                (table, counts) ->
                                        out.writeBlock(table.array())
                                                .writeLong(counts.comparison)
                                                .writeLong(counts.known)
                                                .writeLong(counts.unseen)));
    }

    @Override
    protected void process(PolledPage page) throws Exception {
        Bytes table = keyOf(page);
        setCurrentKey(table);
        RowCounts counts = rowCounts.computeIfAbsent(table, unused -> new RowCounts());
        switch (page.kind()) {
            case SNAPSHOT_STARTED, SNAPSHOT_ENDED -> emit(page);
            case COMPARISON_STARTED -> {
                counts.comparison++;
                counts.unseen = counts.known;
            }
            case COMPARISON_ENDED -> reportUnseen(page.table(), counts);
            case SNAPSHOT, CHANGES, COMPARISON -> {
                List<PolledRow> changes = new ArrayList<>();
                for (PolledRow row : page.rows()) {
                    diff(row, page.kind(), counts, changes);
                }
                emit(new PolledPage(page.kind(), page.table(), changes, page.readMs()));
            }
        }
    }

    private void diff(
            PolledRow row, PolledPage.Kind source, RowCounts counts, List<PolledRow> changes)
            throws Exception {
        Bytes key = row.key(shape.key());
        byte[] stored = source == PolledPage.Kind.SNAPSHOT ? null : rows.get(key);
        boolean gone = row.kind() == PolledRow.Kind.GONE;
        if (stored == null) {
            // After 'startup' = 'latest', an unknown row may predate the job. A comparison skips
            // such a
            // row, but its delete is sent.
            if (knowsAllRows ? !gone : source != PolledPage.Kind.COMPARISON) {
                changes.add(row);
                if (!gone) {
                    counts.known++;
                    store(key, row.digest(), counts);
                }
            }
            return;
        }
        ByteReader known = ROW.reader(stored);
        boolean firstSight = known.readLong() < counts.comparison;
        counts.unseen -= firstSight ? 1 : 0;
        if (gone) {
            counts.known--;
            rows.remove(key);
            changes.add(row);
            return;
        }
        long digest = row.digest();
        boolean changed = digest != known.readLong();
        if (changed) {
            changes.add(row.as(PolledRow.Kind.UPDATED));
        }
        if (changed || firstSight) {
            store(key, digest, counts);
        }
    }

    private void store(Bytes key, long digest, RowCounts counts) throws Exception {
        rows.put(key, ROW.writer().writeLong(counts.comparison).writeLong(digest).toArray());
    }

    private void reportUnseen(TableRef table, RowCounts counts) throws Exception {
        List<PolledRow> gone = new ArrayList<>();
        for (var all = rows.iterator(); counts.unseen > 0 && all.hasNext(); ) {
            Map.Entry<Bytes, byte[]> row = all.next();
            if (ROW.reader(row.getValue()).readLong() < counts.comparison) {
                gone.add(PolledRow.gone(row.getKey(), shape));
                all.remove();
                counts.known--;
                counts.unseen--;
            }
            if (gone.size() == GONE_PER_PAGE) {
                emit(PolledPage.of(PolledPage.Kind.CHANGES, table, gone));
                gone = new ArrayList<>();
            }
        }
        emit(PolledPage.of(PolledPage.Kind.CHANGES, table, gone));
    }
}
