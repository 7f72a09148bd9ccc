package io.tidemark.ingest.heal;

import io.tidemark.common.change.Change;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.EventSerializer;
import io.tidemark.common.change.Origin;
import io.tidemark.common.change.SplitEvent;
import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.codec.Bytes;
import io.tidemark.common.codec.StoredFormat;
import io.tidemark.common.flink.TaskInternals;
import io.tidemark.common.reconcile.Reconciler;
import io.tidemark.common.runtime.BaseOperator;
import io.tidemark.common.runtime.BytesSerializer;
import io.tidemark.common.runtime.Initializer;
import io.tidemark.common.runtime.JobWarnings;
import io.tidemark.common.state.RepairRequest;
import io.tidemark.common.state.UnionState;
import io.tidemark.ingest.follow.Report;
import io.tidemark.ingest.follow.ScanKind;
import io.tidemark.ingest.follow.ServerCapture;
import io.tidemark.ingest.scan.Sighting;
import io.tidemark.ingest.table.CaptureMethod;
import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.DatabaseIdentity;
import io.tidemark.ingest.table.StartupMode;
import io.tidemark.ingest.table.StoredTexts;
import io.tidemark.ingest.table.TableRef;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamUtils;
import org.apache.flink.table.data.binary.BinaryRowData;

/**
 * Turns one table's reports into changes. A {@link Reconciler} for each shard knows the rows that
 * were sent, so a scan or a poll sends only those that differ, and a scan's end deletes those that
 * it did not meet.
 *
 * <p>The key index cannot do this: it frees old rows, and a plain copy has none.
 */
public final class KnownRowsOperator extends BaseOperator<Report, Event> {
    private static final long serialVersionUID = 1L;
    private static final StoredFormat FORMAT = new StoredFormat("known shards", 1);

    private final CaptureSpec capture;
    private final CaptureMethod method;
    private final RepairRequest reread;
    private transient MapState<Bytes, byte[]> pages;
    private transient UnionState state;
    private transient Map<TableRef, KnownShard> shards;

    private transient Map<TableRef, Reconciler> reconcilers;

    private transient ScanMetrics scans;
    private transient KeyRows keys;
    private transient DatabaseIdentity identity;
    private transient boolean snapshotEnded;
    private transient boolean snapshotEndIsDue;
    private transient boolean sweepIsDue;

    private KnownRowsOperator(ServerCapture server, RepairRequest reread) {
        this.capture = server.capture();
        this.method = server.method();
        this.reread = reread;
    }

    public static DataStream<Event> after(
            DataStream<Report> reports, ServerCapture server, RepairRequest reread, String uid) {
        if (server.capture().startup() == StartupMode.SNAPSHOT) {
            return new BareSnapshotOperator()
                    .chainedTo(reports, uid + "/read", EventSerializer.TYPE);
        }
        return new KnownRowsOperator(server, reread)
                .chainedTo(
                        DataStreamUtils.reinterpretAsKeyedStream(
                                reports, report -> Bytes.EMPTY, BytesSerializer.TYPE),
                        uid + "/known-rows",
                        EventSerializer.TYPE);
    }

    @Initializer
    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        pages =
                context.getKeyedStateStore()
                        .getMapState(
                                new MapStateDescriptor<>(
                                        "digests",
                                        BytesSerializer.INSTANCE,
                                        BytePrimitiveArraySerializer.INSTANCE));
        state = new UnionState(context, FORMAT);
        shards = new LinkedHashMap<>();
        reconcilers = new HashMap<>();
        keys = new KeyRows(capture.shape());
        identity = DatabaseIdentity.UNKNOWN;
        scans =
                new ScanMetrics(
                        getMetricGroup(),
                        capture,
                        method,
                        warning ->
                                JobWarnings.raise(
                                        getRuntimeContext().getJobInfo().getJobId(), warning));
        for (ByteReader stored : state.restored()) {
            identity = DatabaseIdentity.read(stored);
            snapshotEnded = stored.readLong() == 1;
            scans.restore(stored);
            StoredTexts.read(stored, KnownShard::read)
                    .forEach(shard -> shards.put(shard.ref(), shard));
        }
        ReleasedKnownRows.migrate(this, context, capture, this::reconcilerOf);
        if (reread.claim(context)) {
            for (TableRef shard : shards.keySet()) {
                reconcilerOf(shard).clear();
            }
            shards.clear();
            identity = DatabaseIdentity.UNKNOWN;
            snapshotEnded = false;
        }
        scans.show(shards.values());
    }

    @Override
    public void open() {
        sweepSoon();
    }

    private KnownShard shardOf(TableRef ref) {
        return shards.computeIfAbsent(ref, KnownShard::new);
    }

    private Reconciler reconcilerOf(TableRef ref) throws Exception {
        Reconciler known = reconcilers.get(ref);
        if (known == null) {
            Bytes key = new Bytes(new ByteWriter().writeText(ref.toString()).toArray());
            known =
                    new Reconciler(
                            () -> {
                                setCurrentKey(key);
                                return pages;
                            });
            reconcilers.put(ref, known);
        }
        shardOf(ref);
        return known;
    }

    @Override
    protected void process(Report report) throws Exception {
        noteActivity();
        if (report instanceof Report.Rows rows) {
            pass(rows);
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
            Reconciler known = reconcilerOf(started.shard());
            known.begin();
            // A source that has lost its state takes the table for new.
            ScanKind kind =
                    started.kind() == ScanKind.SNAPSHOT && snapshotEnded
                            ? ScanKind.HEAL
                            : started.kind();
            shardOf(started.shard())
                    .begin(
                            kind,
                            kind == started.kind() ? started.cause() : "its log is another",
                            known.rows() > 0 ? known.rows() : started.estimatedRows(),
                            started.partitions());
            scans.started(shardOf(started.shard()));
        } else if (report instanceof Report.ScanEnded ended) {
            reconcilerOf(ended.shard()).end();
            shardOf(ended.shard())
                    .end(ended.partitions(), ended.keyColumns())
                    .forEach(partition -> scans.dropped(ended.shard(), partition));
            sweep();
        } else if (report instanceof Report.ShardGone gone) {
            shardOf(gone.shard()).abandonScan();
        }
        scans.show(shards.values());
    }

    private void pass(Report.Rows report) throws Exception {
        Reconciler known = reconcilerOf(report.shard());
        KnownShard shard = shardOf(report.shard());
        // After 'startup' = 'latest', an unknown row may be older than the job.
        boolean knowsAll = capture.startup() != StartupMode.LATEST;
        for (Sighting row : report.rows()) {
            switch (report.via()) {
                case LOG -> {
                    known.noteBlindly(row.key(), row.gone() ? null : row.digest());
                    row.events().forEach(this::emit);
                }
                case POLL -> {
                    Reconciler.Verdict verdict = note(known, row);
                    send(row, row.gone() && !knowsAll ? Reconciler.Verdict.NEW : verdict, false);
                }
                case SCAN -> {
                    boolean takesNew =
                            !row.gone() && (knowsAll || shard.kind() == ScanKind.NEW_SHARD);
                    if (!known.hasMet(row.key()) && (takesNew || known.hasRow(row.key()))) {
                        Reconciler.Verdict verdict = note(known, row);
                        if (verdict != Reconciler.Verdict.SAME
                                && shard.kind() != ScanKind.UPGRADE) {
                            send(row, verdict, !snapshotEnded);
                            scans.sent(shard);
                        }
                    }
                }
            }
        }
        if (report.via() == Report.Via.SCAN) {
            shard.countScanned(report.rows().size());
        }
    }

    /** The delete of a known row counts as new. */
    private static Reconciler.Verdict note(Reconciler known, Sighting row) throws Exception {
        if (row.gone()) {
            return known.noteGone(row.key()) ? Reconciler.Verdict.NEW : Reconciler.Verdict.SAME;
        }
        return known.note(row.key(), row.digest());
    }

    private void send(Sighting row, Reconciler.Verdict verdict, boolean snapshot) {
        if (verdict == Reconciler.Verdict.SAME) {
            return;
        }
        for (Event event : row.events()) {
            if (!(event instanceof Change change)) {
                emit(event);
            } else if (verdict == Reconciler.Verdict.CHANGED && change.before() == null) {
                emit(change.withRows(keys.rowOf(row.key()), change.after()));
            } else {
                emit(snapshot ? change.asSnapshot() : change);
            }
        }
    }

    /** Each step is short, so that checkpoints and the other tables pass in between. */
    private void sweepSoon() {
        if (!sweepIsDue && shards.values().stream().anyMatch(KnownShard::isSweeping)) {
            sweepIsDue = true;
            var unused =
                    getProcessingTimeService()
                            .registerTimer(
                                    getProcessingTimeService().getCurrentProcessingTime(),
                                    time -> {
                                        sweepIsDue = false;
                                        if (TaskInternals.isBackPressured(this)) {
                                            sweepSoon();
                                        } else {
                                            sweep();
                                        }
                                    });
        }
    }

    private void sweep() throws Exception {
        for (KnownShard shard : shards.values()) {
            if (shard.isSweeping()) {
                Reconciler known = reconcilerOf(shard.ref());
                List<BinaryRowData> unmet =
                        known.sweep().stream()
                                .filter(Sighting::isReadable)
                                .map(keys::rowOf)
                                .toList();
                Origin origin = Origin.computed(capture.shardOf(shard.ref()));
                for (BinaryRowData key : shard.deletable(unmet, capture)) {
                    emit(Change.of(key, null, origin));
                    scans.sent(shard);
                }
                if (!known.isSweeping() && shard.swept()) {
                    scans.ended(shard);
                }
            }
        }
        scans.show(shards.values());
        endSnapshotIfSwept();
        sweepSoon();
    }

    private void endSnapshotIfSwept() {
        if (snapshotEndIsDue
                && (snapshotEnded || shards.values().stream().noneMatch(KnownShard::isSweeping))) {
            snapshotEndIsDue = false;
            snapshotEnded = true;
            emit(SplitEvent.snapshot(0, false));
        }
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        for (Reconciler known : reconcilers.values()) {
            known.flush();
        }
        state.store(
                out -> {
                    identity.write(out);
                    scans.write(out.writeLong(snapshotEnded ? 1 : 0));
                    out.writeLong(shards.size());
                    shards.values().forEach(shard -> shard.write(out));
                });
    }
}
