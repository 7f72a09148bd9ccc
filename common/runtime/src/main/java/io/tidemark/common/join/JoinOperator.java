package io.tidemark.common.join;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.change.Event;
import io.tidemark.common.change.EventSerializer;
import io.tidemark.common.change.SnapshotPhase;
import io.tidemark.common.change.WatermarkEvent;
import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.codec.Bytes;
import io.tidemark.common.codec.StoredFormat;
import io.tidemark.common.runtime.BaseOperator;
import io.tidemark.common.runtime.Initializer;
import io.tidemark.common.runtime.KeyedRecord;
import io.tidemark.common.state.RepairRequest;
import io.tidemark.common.state.StateSignature;
import io.tidemark.common.state.UnionState;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Joins two changelogs by equal keys, ahead of a stream. Flink's own join would drop the
 * watermarks, and could not forget its rows for a {@code --rebuild}.
 *
 * <p>Changes gather on the heap for a moment, so a key costs one read and one write of state for
 * any number of them. The result is a bag: it has no key, and each row is removed only after it was
 * added.
 */
public final class JoinOperator extends BaseOperator<KeyedRecord<JoinRecord>, Event>
        implements StateSignature.Holder {
    private static final long serialVersionUID = 1L;
    private static final StoredFormat ROWS = new StoredFormat("join rows", 1);
    private static final StoredFormat INPUTS = new StoredFormat("join inputs", 1);
    private static final String UID = "/rows";

    private static final Duration BATCH_PERIOD = Duration.ofMillis(200);
    private static final int MOST_BATCH_BYTES = 16 << 20;
    private static final int CHANGE_BYTES = 150;

    private record Deltas(RowDelta left, RowDelta right) {}

    private final JoinSpec spec;
    private final StateSignature signature;
    private final RepairRequest repair;

    private transient JoinStore store;
    private transient JoinClock clock;
    private transient UnionState inputs;
    private transient JoinResults results;
    private transient Map<Bytes, Deltas> batch;
    private transient long batchBytes;
    private transient @Nullable WatermarkEvent sent;
    private transient boolean inputEnded;

    JoinOperator(JoinSpec spec, StateSignature signature, RepairRequest repair) {
        this.spec = spec;
        this.signature = signature;
        this.repair = repair;
    }

    /**
     * Adds the join. An input without the event time must have passed a {@link
     * ReadProgressOperator}.
     */
    public static SingleOutputStreamOperator<Event> join(
            DataStream<Event> left,
            DataStream<Event> right,
            JoinSpec spec,
            StateSignature signature,
            RepairRequest repair,
            String uid) {
        DataStream<KeyedRecord<JoinRecord>> both =
                new JoinRouter(spec, JoinSpec.Side.LEFT)
                        .chainedTo(left, uid + "/left", JoinRecord.TYPE)
                        .union(
                                new JoinRouter(spec, JoinSpec.Side.RIGHT)
                                        .chainedTo(right, uid + "/right", JoinRecord.TYPE));
        return new JoinOperator(spec, signature, repair)
                .after(KeyedRecord.shuffle(both), uid + UID, EventSerializer.TYPE);
    }

    public static boolean isUid(String uid) {
        return uid.matches(".*/join-\\d+" + UID);
    }

    @Initializer
    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        signature.guard(context);
        store = new JoinStore(this, context);
        clock = new JoinClock(spec, repair.isAsked());
        inputs = new UnionState(context, INPUTS);
        if (repair.claim(context)) {
            store.clear();
        } else {
            inputs.restored().stream().limit(1).forEach(clock::restore);
        }
    }

    @Initializer
    @Override
    public void open() throws Exception {
        results = new JoinResults(spec, this, this::emit, this::reject);
        batch = new HashMap<>();
        every(BATCH_PERIOD, this::sendAll);
    }

    @Override
    protected void process(KeyedRecord<JoinRecord> keyed) throws Exception {
        JoinRecord record = requireNonNull(keyed.value());
        if (record.watermark() != null) {
            SnapshotPhase before = clock.phase();
            clock.accept(record.side(), record.watermark());
            if (clock.phase() != before) {
                sendAll();
            }
        } else if (record.matchless()) {
            RowDelta delta = new RowDelta();
            delta.take(record);
            results.sendMatchless(record.side(), delta);
        } else {
            gather(keyed.key(), record);
        }
    }

    private void gather(Bytes key, JoinRecord change) throws Exception {
        Deltas deltas =
                batch.computeIfAbsent(key, unused -> new Deltas(new RowDelta(), new RowDelta()));
        (change.side() == JoinSpec.Side.LEFT ? deltas.left : deltas.right).take(change);
        batchBytes += sizeOf(change.removed()) + sizeOf(change.added());
        if (batchBytes > MOST_BATCH_BYTES) {
            joinBatch();
        }
    }

    private static int sizeOf(@Nullable Bytes row) {
        return row == null ? 0 : CHANGE_BYTES + row.array().length;
    }

    private void joinBatch() throws Exception {
        for (Map.Entry<Bytes, Deltas> changed : batch.entrySet()) {
            joinKey(changed.getKey(), changed.getValue());
        }
        batch.clear();
        batchBytes = 0;
    }

    private void joinKey(Bytes key, Deltas deltas) throws Exception {
        byte[] stored = store.header(key);
        ByteReader header = stored == null ? null : ROWS.reader(stored);
        RowBag left = new RowBag(store, key, JoinSpec.Side.LEFT, header);
        RowBag right = new RowBag(store, key, JoinSpec.Side.RIGHT, header);
        // The right first, so that a left join gives no NULLs for a match that has come with its
        // row.
        apply(JoinSpec.Side.RIGHT, deltas.right, right, left);
        apply(JoinSpec.Side.LEFT, deltas.left, left, right);

        ByteWriter out = ROWS.writer();
        left.write(out);
        right.write(out);
        store.putHeader(key, left.isEmpty() && right.isEmpty() ? null : out.toArray());
    }

    private void apply(JoinSpec.Side side, RowDelta delta, RowBag own, RowBag others)
            throws Exception {
        delta.cancelOut();
        if (!delta.isEmpty()) {
            own.apply(delta);
            results.send(side, delta, own, others);
        }
    }

    private void sendAll() throws Exception {
        joinBatch();
        // A sink that is being replaced deletes the windows that have not closed when the snapshot
        // ends.
        boolean endsRepair =
                repair.isAsked()
                        && clock.phase() == SnapshotPhase.ENDED
                        && sent != null
                        && sent.snapshot() == SnapshotPhase.RUNNING;
        if (endsRepair || inputEnded) {
            clock.catchUp();
        } else if (clock.awaitsBarrier()) {
            noteActivity();
        }
        WatermarkEvent watermark =
                clock.watermark(subtask(), parallelism(), endsRepair || inputEnded);
        if (!watermark.equals(sent)) {
            sent = watermark;
            emit(watermark);
        }
    }

    @Override
    protected void flush() throws Exception {
        clock.align(getProcessingTimeService().getCurrentProcessingTime());
        sendAll();
    }

    @Override
    public void finish() throws Exception {
        inputEnded = true;
        sendAll();
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        inputs.store(clock::write);
    }

    @Override
    public void close() throws Exception {
        IOUtils.closeAll(results);
        super.close();
    }

    @Override
    public StateSignature signature() {
        return signature;
    }
}
