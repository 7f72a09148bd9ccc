package io.tidemark.window.operator;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.change.Change;
import io.tidemark.common.change.EarlyFireTimes;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.Origin;
import io.tidemark.common.change.RowCodec;
import io.tidemark.common.change.SnapshotPhase;
import io.tidemark.common.change.WatermarkEvent;
import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.Bytes;
import io.tidemark.common.eventtime.WatermarkValve;
import io.tidemark.common.lateness.LateDataFilterSpec;
import io.tidemark.common.runtime.BaseOperator;
import io.tidemark.common.runtime.Initializer;
import io.tidemark.common.runtime.KeyedRecord;
import io.tidemark.common.state.StateSignature;
import io.tidemark.window.aggregate.Entry;
import io.tidemark.window.engine.PreviousRows;
import io.tidemark.window.engine.RowChange;
import io.tidemark.window.tree.HeapBudget;
import java.util.List;
import java.util.Objects;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Runs {@link PreviousRows} on Flink's state, and emits a result for each row, and the watermark.
 */
final class RowFunctionOperator extends BaseOperator<KeyedRecord<RowChange>, Event>
        implements StateSignature.Holder {
    private static final long serialVersionUID = 1L;

    private final RowFunctionStream stream;

    private transient FlinkShardStore store;
    private transient PreviousRows rows;
    private transient WatermarkValve valve;
    private transient ResultProgram select;
    private transient RowCodec partition;
    private transient RowCodec time;
    private transient RowCodec values;
    private transient @Nullable WatermarkEvent sent;

    RowFunctionOperator(RowFunctionStream stream) {
        this.stream = stream;
    }

    @Initializer
    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        stream.signature().guard(context);
        store = new FlinkShardStore(this, context, noDelays -> {});
        if (stream.lateDataSpec().repair().claim(context)) {
            store.clear();
        }
    }

    @Initializer
    @Override
    public void open() throws Exception {
        RowType type = stream.rows().rowType();
        partition = RowCodec.ofRange(type, 0, stream.partitionKeys());
        time = new RowCodec(type, List.of(stream.partitionKeys()));
        values = RowCodec.ofRange(type, stream.partitionKeys() + 1, type.getFieldCount());
        select = new ResultProgram(stream.select(), stream.rows(), this, this::reject);
        rows =
                new PreviousRows(
                        stream.lookbacks(),
                        PreviousRows.OF_ROWS,
                        store,
                        HeapBudget.Limits.DEFAULT,
                        this::send);
        valve = new WatermarkValve();
        every(WindowOperator.EMIT_PERIOD, this::flush);
    }

    @Override
    protected void process(KeyedRecord<RowChange> keyed) {
        if (sent == null) {
            // Before the first result, so that readers follow watermarks and not the rows' times.
            flush();
        }
        RowChange change = keyed.value();
        SnapshotPhase before = valve.snapshot();
        if (change != null) {
            WindowOperator.refusing(() -> rows.apply(keyed.key(), change));
        } else if (valve.accept(requireNonNull(keyed.progress())) && valve.snapshot() != before) {
            flush();
        }
    }

    @Override
    protected void flush() {
        LateDataFilterSpec spec = stream.lateDataSpec();
        long watermarkMs = spec.watermarkOf(valve.clocks());
        long horizonMs = spec.lateness().horizonOf(watermarkMs);
        WindowOperator.refusing(() -> rows.flush(any -> horizonMs));
        SnapshotPhase phase = spec.repair().readsAgain() ? valve.snapshot() : SnapshotPhase.NONE;
        WatermarkEvent watermark =
                WatermarkEvent.ofWatermark(subtask(), parallelism(), watermarkMs, phase)
                        .with(
                                EarlyFireTimes.ofResult(
                                        Math.max(watermarkMs, spec.earlyWatermarkOf(valve.early())),
                                        spec.restTimeOf(valve.early())));
        if (!watermark.equals(sent)) {
            sent = watermark;
            emit(watermark);
        }
    }

    private void send(Bytes key, byte @Nullable [] removed, byte @Nullable [] added) {
        BinaryRowData before = select.apply(rowOf(key, removed), false);
        BinaryRowData after = select.apply(rowOf(key, added), true);
        if (!Objects.equals(before, after)) {
            noteActivity();
            emit(Change.of(before, after, Origin.computed()));
        }
    }

    private @Nullable RowData rowOf(Bytes key, byte @Nullable [] entry) {
        if (entry == null) {
            return null;
        }
        GenericRowData row = new GenericRowData(stream.rows().rowType().getFieldCount());
        partition.read(new ByteReader(key.array()), row);
        time.read(new ByteReader(entry), row);
        values.read(Entry.value(entry, 1 + stream.lateDataSpec().source().key().size()), row);
        return row;
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        store.flush();
    }

    @Override
    public void close() throws Exception {
        IOUtils.closeAll(select);
        super.close();
    }

    @Override
    public StateSignature signature() {
        return stream.signature();
    }
}
