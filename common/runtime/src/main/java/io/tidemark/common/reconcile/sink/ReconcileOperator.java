package io.tidemark.common.reconcile.sink;

import io.tidemark.common.change.BinaryRows;
import io.tidemark.common.change.Change;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.EventSerializer;
import io.tidemark.common.change.Origin;
import io.tidemark.common.change.SnapshotPhase;
import io.tidemark.common.change.SplitEvent;
import io.tidemark.common.change.StoredOrigin;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.codec.Bytes;
import io.tidemark.common.codec.StoredFormat;
import io.tidemark.common.connector.SinkScanner;
import io.tidemark.common.eventtime.WatermarkMergeOperator;
import io.tidemark.common.normalize.KeyRouter;
import io.tidemark.common.normalize.RowVersions;
import io.tidemark.common.runtime.BytesSerializer;
import io.tidemark.common.runtime.Initializer;
import io.tidemark.common.runtime.JobWarnings;
import io.tidemark.common.settings.Settings;
import io.tidemark.common.state.Clause;
import io.tidemark.common.state.ReconcileStage;
import io.tidemark.common.state.RepairRequest;
import io.tidemark.common.state.StateSignature;
import java.util.Map;
import java.util.UUID;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.util.function.BiConsumerWithException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Replaces a sink's rows under {@code --rebuild} or {@code --resnapshot}. It gathers the new rows
 * until they are complete, scans the sink, and emits the difference within one checkpoint. So the
 * sink's readers see ordinary changes. After that it passes changes through.
 *
 * <p>It is in the job only while the flag is, and has one subtask.
 */
public final class ReconcileOperator extends WatermarkMergeOperator
        implements StateSignature.Holder {
    private static final Logger LOG = LoggerFactory.getLogger(ReconcileOperator.class);
    private static final long serialVersionUID = 1L;
    private static final String UID = "/reconcile";

    private static final StoredFormat ENTRY = new StoredFormat("reconciled row", 1);

    /** A gathered change, or a row of the sink with the digest of its content. */
    private record Entry(Change change, Bytes digest) {}

    private final TableShape table;
    private final SinkScanner scanner;
    private final RepairRequest repair;
    private final StateSignature signature;

    private transient MapState<Bytes, byte[]> gathered;
    private transient MapState<Bytes, byte[]> held;
    private transient ReconcileStage stage;
    private transient @Nullable RowVersions versions;

    /** The sink is scanned only after a checkpoint, when it has committed all restored changes. */
    private transient boolean sinkHasCommitted;

    private ReconcileOperator(TableShape table, SinkScanner scanner, Settings settings) {
        this.table = table;
        this.scanner = scanner;
        this.repair = settings.repairs().reread();
        this.signature =
                ReconcileStage.keptIn(
                                new StateSignature(
                                        "the writer of '" + table.name() + "'", settings.name()))
                        .repairedBy(repair)
                        .withEditable(
                                Clause.GATHERED_ROW,
                                table.rowType().asSerializableString() + table.key(),
                                stored -> !ReconcileStage.isUnfinished(stored));
    }

    public static DataStream<Event> before(
            DataStream<Event> changes,
            TableShape table,
            SinkScanner scanner,
            Settings settings,
            String uid) {
        return new ReconcileOperator(table, scanner, settings)
                .after(
                        KeyRouter.shuffle(changes, table, uid + UID),
                        uid + UID,
                        EventSerializer.TYPE)
                .setParallelism(1);
    }

    public static boolean isUid(String uid) {
        return uid.endsWith(UID);
    }

    @Initializer
    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        stage = ReconcileStage.in(signature.guard(context));
        scanner.versionColumn()
                .ifPresent(column -> versions = new RowVersions(table.rowType(), column));
        gathered = mapIn(context, "gathered");
        held = mapIn(context, "held");
        if (repair.claim(context)) {
            // A sink that cannot be scanned must fail the start, while an upgrade can roll back.
            var unused = scanner.open();
            setCurrentKey(Bytes.EMPTY);
            gathered.clear();
            stage = ReconcileStage.WAITING;
        }
    }

    private static MapState<Bytes, byte[]> mapIn(StateInitializationContext context, String name) {
        return context.getKeyedStateStore()
                .getMapState(
                        new MapStateDescriptor<>(
                                name,
                                BytesSerializer.INSTANCE,
                                BytePrimitiveArraySerializer.INSTANCE));
    }

    @Override
    protected void pass(Bytes key, Change change) throws Exception {
        if (stage == ReconcileStage.DONE) {
            emit(change);
            return;
        }
        setCurrentKey(Bytes.EMPTY);
        if (versions == null) {
            put(gathered, key, asInsert(change), Bytes.EMPTY);
        } else {
            byte[] stored = gathered.get(key);
            put(
                    gathered,
                    key,
                    versions.standing(stored == null ? null : entryOf(stored).change(), change),
                    Bytes.EMPTY);
        }
    }

    private static @Nullable Change asInsert(Change change) {
        return change.after() == null ? null : change.withRows(null, change.after());
    }

    private static void put(
            MapState<Bytes, byte[]> rows, Bytes key, @Nullable Change change, Bytes digest)
            throws Exception {
        if (change == null) {
            rows.remove(key);
        } else {
            rows.put(key, toBytes(new Entry(change, digest)));
        }
    }

    @Override
    protected boolean holdsBack(SnapshotPhase input) throws Exception {
        if (stage == ReconcileStage.WAITING && input == SnapshotPhase.RUNNING) {
            stage = ReconcileStage.GATHERING;
        } else if (stage != ReconcileStage.DONE
                && input == SnapshotPhase.ENDED
                && sinkHasCommitted) {
            sendDifference();
        }
        return stage != ReconcileStage.DONE;
    }

    private void sendDifference() throws Exception {
        setCurrentKey(Bytes.EMPTY);
        if (stage == ReconcileStage.GATHERING) {
            SinkScanner.Reader sink = scanner.open();
            sink.replay(
                    BiConsumerWithException.unchecked(
                            (kept, change) ->
                                    put(held, kept.key(), asInsert(change), digestOf(kept))));
            boolean refills = sink.hasLostRows();
            if (refills) {
                JobWarnings.raise(
                        getRuntimeContext().getJobInfo().getJobId(),
                        "the topic of '%s' has lost messages, so it gets every row again, but no delete of a row that it has lost. Start each job that reads it with --resnapshot."
                                .formatted(table.name()));
                emit(SplitEvent.of(SplitEvent.Kind.WHOLE_TABLE, 0));
            }
            pairWithHeld(sink, refills);
        }
        long deleted = 0;
        long written = 0;
        // Deletes first, since a database may take two keys for one that differ here.
        for (byte[] stored : held.values()) {
            Change gone = entryOf(stored).change();
            emit(Change.of(gone.after(), null, Origin.computed(gone.origin().shard())));
            deleted++;
        }
        for (byte[] stored : gathered.values()) {
            emit(entryOf(stored).change());
            written++;
        }
        LOG.info(
                "Reconciled '{}': {} rows deleted, {} changed or added.",
                table.name(),
                deleted,
                written);
        held.clear();
        gathered.clear();
        stage = ReconcileStage.DONE;
    }

    /** Leaves the changes to send in {@link #gathered}, and the rows to delete in {@link #held}. */
    private void pairWithHeld(SinkScanner.Reader sink, boolean sendsAll) throws Exception {
        for (var all = gathered.iterator(); all.hasNext(); ) {
            Map.Entry<Bytes, byte[]> next = all.next();
            Change change = entryOf(next.getValue()).change();
            SinkScanner.Kept kept = sink.keptAs(change.row());
            byte[] stored = held.get(kept.key());
            if (stored == null) {
                continue;
            }
            held.remove(kept.key());
            if (change.after() == null) {
                // The tombstone has the version that the sink must remember.
                continue;
            }
            Entry old = entryOf(stored);
            if (!sendsAll && old.digest().equals(digestOf(kept))) {
                all.remove();
            } else {
                next.setValue(
                        toBytes(
                                new Entry(
                                        change.withRows(old.change().after(), change.after()),
                                        Bytes.EMPTY)));
            }
        }
    }

    private static Bytes digestOf(SinkScanner.Kept row) {
        UUID digest = UUID.nameUUIDFromBytes(row.content().array());
        return new Bytes(
                new ByteWriter()
                        .writeLong(digest.getMostSignificantBits())
                        .writeLong(digest.getLeastSignificantBits())
                        .toArray());
    }

    private static byte[] toBytes(Entry entry) {
        Change change = entry.change();
        return StoredOrigin.write(change.origin(), ENTRY.writer())
                .writeOptional(toBytes(change.before()))
                .writeOptional(toBytes(change.after()))
                .writeBlock(entry.digest().array())
                .toArray();
    }

    private static byte @Nullable [] toBytes(@Nullable BinaryRowData row) {
        return row == null ? null : BinaryRows.toBytes(row);
    }

    private @Nullable BinaryRowData rowOf(byte @Nullable [] stored) {
        return stored == null
                ? null
                : BinaryRows.fromBytes(stored, table.rowType().getFieldCount());
    }

    private Entry entryOf(byte[] stored) {
        ByteReader in = ENTRY.reader(stored);
        Origin origin = StoredOrigin.read(in);
        return new Entry(
                Change.of(rowOf(in.readOptional()), rowOf(in.readOptional()), origin),
                new Bytes(in.readBlock()));
    }

    @Override
    public void notifyCheckpointComplete(long checkpointId) throws Exception {
        super.notifyCheckpointComplete(checkpointId);
        sinkHasCommitted = true;
    }

    @Override
    public void finish() throws Exception {
        sinkHasCommitted = true;
        super.finish();
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        stage.storeIn(signature);
    }

    @Override
    public StateSignature signature() {
        return signature;
    }
}
