package io.tidemark.common.reconcile.sink;

import io.tidemark.common.change.Change;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.EventSerializer;
import io.tidemark.common.change.SnapshotPhase;
import io.tidemark.common.change.SplitEvent;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.codec.Bytes;
import io.tidemark.common.codec.StoredFormat;
import io.tidemark.common.connector.SinkScanner;
import io.tidemark.common.eventtime.WatermarkMergeOperator;
import io.tidemark.common.flink.KeyCursor;
import io.tidemark.common.normalize.KeyRouter;
import io.tidemark.common.normalize.RowVersions;
import io.tidemark.common.reconcile.BackgroundScan;
import io.tidemark.common.reconcile.TableReplacement;
import io.tidemark.common.runtime.BytesSerializer;
import io.tidemark.common.runtime.Initializer;
import io.tidemark.common.runtime.JobWarnings;
import io.tidemark.common.runtime.KeyedBytes;
import io.tidemark.common.runtime.Pacer;
import io.tidemark.common.settings.Settings;
import io.tidemark.common.state.Clause;
import io.tidemark.common.state.Healing;
import io.tidemark.common.state.ReconcileStage;
import io.tidemark.common.state.RepairRequest;
import io.tidemark.common.state.StateSignature;
import io.tidemark.common.state.UnionState;
import java.util.OptionalInt;
import java.util.function.Consumer;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Replaces a sink's rows under {@code --rebuild} or {@code --resnapshot}, or in a {@link Healing}.
 * Once the new rows are complete, it reads the sink back, and a {@link TableReplacement} sends the
 * difference. Both go in steps, over many checkpoints. So the sink's readers see ordinary changes.
 * After that it passes changes through.
 *
 * <p>It is in the job only after such a start. It has one subtask, since two keys that the sink
 * takes for one must meet.
 */
public final class ReconcileOperator extends WatermarkMergeOperator
        implements StateSignature.Holder {
    private static final Logger LOG = LoggerFactory.getLogger(ReconcileOperator.class);
    private static final long serialVersionUID = 1L;
    private static final String UID = "/reconcile";

    private static final StoredFormat REFILL = new StoredFormat("sink refill", 1);

    private record Found(SinkScanner.Kept kept, Change change) {}

    private record Replacing(TableReplacement replacement, HeldRows held) {}

    private final TableShape table;
    private final SinkScanner scanner;
    private final RepairRequest repair;
    private final StaleRowPolicy staleRows;
    private final StateSignature signature;

    private transient volatile ReconcileStage stage;
    private transient Pacer pacer;
    private transient UnionState refill;
    private transient KeyedBytes rowsOfSink;

    /** Open while rows of the sink may be left to forget. */
    private transient @Nullable KeyCursor leftovers;

    /** Null if the rows had been replaced before this start. */
    private transient @Nullable Replacing replacing;

    private transient @Nullable BackgroundScan<Found, Boolean> scan;
    private transient boolean inputComplete;
    private transient boolean inputEnded;

    /** No row goes out before the watermark that tells a topic whether to mark its rows. */
    private transient boolean announced;

    /** The sink is scanned only after a checkpoint, when it has committed all restored changes. */
    private transient boolean sinkHasCommitted;

    ReconcileOperator(
            TableShape table,
            SinkScanner scanner,
            RepairRequest repair,
            StaleRowPolicy staleRows,
            String jobName) {
        this.staleRows = staleRows;
        this.table = table;
        this.scanner = scanner;
        this.repair = repair;
        this.signature =
                ReconcileStage.keptIn(
                                new StateSignature("the writer of '" + table.name() + "'", jobName))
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
        return new ReconcileOperator(
                        table,
                        scanner,
                        settings.repairs().reread(),
                        StaleRowPolicy.of(table.name(), settings, uid),
                        settings.name())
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
        refill = new UnionState(context, REFILL);
        rowsOfSink = new KeyedBytes(this, context, "rows of the sink");
        leftovers = rowsOfSink.cursor();
        pacer = new Pacer(this, this::step, () -> stage != ReconcileStage.DONE);
        boolean claimed = repair.claim(context);
        if (!claimed && stage == ReconcileStage.DONE) {
            return;
        }
        OptionalInt version = scanner.versionColumn();
        // A sink that cannot be scanned must fail the start, while an upgrade can roll back.
        HeldRows held =
                new HeldRows(
                        rowsOfSink,
                        scanner.open(),
                        table.rowType().getFieldCount(),
                        version.isPresent(),
                        staleRows,
                        this::emit);
        TableReplacement replacement =
                new TableReplacement(
                        this,
                        context,
                        held,
                        version.isEmpty()
                                ? null
                                : new RowVersions(table.rowType(), version.getAsInt())::standing);
        replacing = new Replacing(replacement, held);
        held.refills = refill.restored().stream().anyMatch(stored -> stored.readLong() == 1);
        MapState<Bytes, byte[]> earlier = gatheredByEarlierRelease(context);
        if (claimed) {
            replacement.start();
            stage = ReconcileStage.WAITING;
        } else if (!replacement.isRunning()) {
            replacement.start();
            setCurrentKey(Bytes.EMPTY);
            for (byte[] stored : earlier.values()) {
                Change change = held.fromBytes(stored);
                replacement.takes(held.keyOf(change), change);
                setCurrentKey(Bytes.EMPTY);
            }
        }
        setCurrentKey(Bytes.EMPTY);
        earlier.clear();
        if (replacement.isGathering()) {
            // A scan that was cut short starts over.
            rowsOfSink.clear();
        }
    }

    private static MapState<Bytes, byte[]> gatheredByEarlierRelease(
            StateInitializationContext context) {
        return context.getKeyedStateStore()
                .getMapState(
                        new MapStateDescriptor<>(
                                "gathered",
                                BytesSerializer.INSTANCE,
                                BytePrimitiveArraySerializer.INSTANCE));
    }

    @Override
    protected void pass(Bytes key, Change change) throws Exception {
        if (replacing == null
                || stage == ReconcileStage.DONE
                || !replacing.replacement().takes(replacing.held().keyOf(change), change)) {
            emit(change);
        }
    }

    @Override
    protected boolean holdsBack(SnapshotPhase input) throws Exception {
        if (stage == ReconcileStage.WAITING && input == SnapshotPhase.RUNNING) {
            stage = ReconcileStage.GATHERING;
        }
        inputComplete = input == SnapshotPhase.ENDED;
        if (inputEnded) {
            pacer.runToEnd();
        } else if (announced || stage == ReconcileStage.DONE) {
            pacer.resume();
        }
        announced |= input != SnapshotPhase.NONE;
        if (replacing != null) {
            replacing.replacement().flush();
        }
        return stage != ReconcileStage.DONE;
    }

    private boolean step() throws Exception {
        if (replacing == null || stage == ReconcileStage.DONE) {
            return forgetNext();
        }
        TableReplacement replacement = replacing.replacement();
        HeldRows held = replacing.held();
        if (replacement.isGathering()) {
            return inputComplete && sinkHasCommitted && scanNext(replacement, held);
        }
        replacement.step();
        if (!replacement.isRunning()) {
            stage = ReconcileStage.DONE;
            held.refills = false;
            LOG.info(
                    "Reconciled '{}': {} rows deleted, {} changed or added.",
                    table.name(),
                    held.deleted,
                    held.written);
            if (repair.heals()) {
                JobWarnings.raise(
                        getRuntimeContext().getJobInfo().getJobId(),
                        "'%s' is healed after a start without state: %d rows deleted, %d changed or added."
                                .formatted(table.name(), held.deleted, held.written));
            }
        }
        return true;
    }

    private boolean scanNext(TableReplacement replacement, HeldRows held) throws Exception {
        if (stage == ReconcileStage.WAITING) {
            // No snapshot has come, so a row that is missing here may well be due.
            replacement.endGathering();
            return true;
        }
        if (scan == null) {
            scan =
                    new BackgroundScan<>(
                            this::readSink,
                            row ->
                                    (long) row.kept.content().array().length
                                            + row.change.row().getSizeInBytes());
        }
        Found found = scan.poll(inputEnded ? 10 : 0);
        if (found != null) {
            held.learn(found.kept(), found.change());
        } else if (!scan.hasEnded()) {
            return inputEnded;
        } else {
            if (scan.outcome() && staleRows.trustsReading()) {
                startRefill(held);
            }
            replacement.endGathering();
        }
        return true;
    }

    /** Says whether the sink has lost rows. */
    private boolean readSink(Consumer<Found> rows) throws Exception {
        SinkScanner.Reader sink = scanner.open();
        sink.replay((kept, change) -> rows.accept(new Found(kept, change)));
        return sink.hasLostRows();
    }

    private void startRefill(HeldRows held) {
        held.refills = true;
        JobWarnings.raise(
                getRuntimeContext().getJobInfo().getJobId(),
                "the topic of '%s' has lost messages, so it gets every row again, but no delete of a row that it has lost. Start each job that reads it with --resnapshot."
                        .formatted(table.name()));
        emit(SplitEvent.of(SplitEvent.Kind.WHOLE_TABLE, 0));
    }

    private boolean forgetNext() throws Exception {
        Bytes key = leftovers == null ? null : leftovers.next();
        if (key == null) {
            leftovers = null;
            return false;
        }
        rowsOfSink.put(key, null);
        return true;
    }

    @Override
    public void notifyCheckpointComplete(long checkpointId) throws Exception {
        super.notifyCheckpointComplete(checkpointId);
        sinkHasCommitted = true;
    }

    @Override
    public void finish() throws Exception {
        sinkHasCommitted = true;
        inputEnded = true;
        super.finish();
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        stage.storeIn(signature);
        if (replacing != null) {
            replacing.replacement().save();
            boolean refills = replacing.held().refills;
            refill.store(out -> out.writeLong(refills ? 1 : 0));
        }
    }

    @Override
    public void close() throws Exception {
        IOUtils.closeAllQuietly(scan, leftovers);
        if (replacing != null) {
            IOUtils.closeAllQuietly(replacing.replacement(), replacing.held());
        }
        super.close();
    }

    @Override
    public StateSignature signature() {
        return signature;
    }
}
