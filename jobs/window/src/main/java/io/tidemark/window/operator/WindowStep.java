package io.tidemark.window.operator;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.bytes.ByteReader;
import io.tidemark.common.bytes.Bytes;
import io.tidemark.common.bytes.StoredFormat;
import io.tidemark.common.change.BinaryRows;
import io.tidemark.common.change.Change;
import io.tidemark.common.change.Clocks;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.Origin;
import io.tidemark.common.change.RowCodec;
import io.tidemark.common.clock.ProgressValve;
import io.tidemark.common.runtime.Initializer;
import io.tidemark.common.runtime.Routed;
import io.tidemark.common.runtime.SharedState;
import io.tidemark.common.runtime.Step;
import io.tidemark.window.engine.IntervalEngine;
import io.tidemark.window.engine.PaneId;
import io.tidemark.window.engine.PaneStore;
import java.time.Duration;
import org.apache.flink.api.common.typeutils.base.LongSerializer;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.InternalTimer;
import org.apache.flink.streaming.api.operators.Triggerable;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.jspecify.annotations.Nullable;

/** Runs the engine in Flink: gives it state, timers and the mark, and sends its results on. */
final class WindowStep extends Step<Routed<EntryChange>, Event>
        implements Triggerable<Bytes, Long> {
    private static final long serialVersionUID = 1L;

    /** How long changes are gathered into one result. AT_ONCE promises a second, all told. */
    private static final Duration SHOW_PERIOD = Duration.ofMillis(400);

    private static final StoredFormat MARK = new StoredFormat("mark", 1);

    private final WindowStream stream;
    private transient SharedState storedMark;
    private transient ProgressValve valve;
    private transient IntervalEngine engine;
    private transient RowCodec partitionKeys;
    private transient RowCodec aggregates;
    private transient BinaryRows rows;

    WindowStep(WindowStream stream) {
        this.stream = stream;
    }

    @Initializer
    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        stream.definition().guard(context);
        storedMark = new SharedState(context, MARK);
    }

    @Initializer
    @Override
    public void open() throws Exception {
        PaneStore store =
                new FlinkPaneStore(
                        getKeyedStateBackend(),
                        getInternalTimerService("closings", LongSerializer.INSTANCE, this));
        engine =
                new IntervalEngine(
                        stream.spec(),
                        IntervalEngine.Limits.DEFAULT,
                        store,
                        this::send,
                        storedMark.restored().stream()
                                .mapToLong(ByteReader::readLong)
                                .max()
                                .orElse(Clocks.UNSET));
        valve = new ProgressValve();
        partitionKeys = RowCodec.ofRange(stream.resultType(), 0, stream.partitionKeys());
        aggregates =
                RowCodec.ofRange(
                        stream.resultType(),
                        stream.partitionKeys(),
                        stream.partitionKeys() + stream.spec().aggregates().size());
        rows = new BinaryRows(stream.resultType());
        every(SHOW_PERIOD, engine::show);
    }

    @Override
    protected void process(Routed<EntryChange> routed) throws Exception {
        EntryChange change = routed.value();
        if (change != null) {
            engine.apply(routed.key(), change.removed(), change.added(), change.doubtful());
        } else if (valve.accept(requireNonNull(routed.progress()))) {
            advance(stream.markOf(valve.clocks()));
        }
    }

    private void advance(long markMs) throws Exception {
        if (markMs > engine.markMs()) {
            engine.advance(markMs);
            timeServiceManager.advanceWatermark(new Watermark(markMs));
        }
    }

    /** The stream's own mark drives the timers. Flink's watermark knows nothing of snapshots. */
    @Override
    public void processWatermark(Watermark watermark) {
        output.emitWatermark(watermark);
    }

    @Override
    public void onEventTime(InternalTimer<Bytes, Long> closing) throws Exception {
        engine.close(new PaneId(closing.getKey(), closing.getNamespace()));
    }

    @Override
    public void onProcessingTime(InternalTimer<Bytes, Long> timer) {
        throw new IllegalStateException("No processing-time timer is ever registered.");
    }

    @Override
    protected void flush() throws Exception {
        engine.save();
    }

    @Override
    public void finish() throws Exception {
        if (stream.closesAtEnd()) {
            advance(Long.MAX_VALUE);
        }
        flush();
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        storedMark.store(out -> out.writeLong(engine.markMs()));
    }

    private void send(PaneId window, byte @Nullable [] before, byte @Nullable [] after) {
        emit(Change.of(row(window, before), row(window, after), Origin.computed()));
    }

    private @Nullable BinaryRowData row(PaneId window, byte @Nullable [] results) {
        if (results == null) {
            return null;
        }
        GenericRowData row = new GenericRowData(stream.resultType().getFieldCount());
        partitionKeys.read(new ByteReader(window.partition().array()), row);
        aggregates.read(new ByteReader(results), row);
        long endMs = stream.spec().windows().endOf(window.startMs());
        row.setField(row.getArity() - 3, TimestampData.fromEpochMillis(window.startMs()));
        row.setField(row.getArity() - 2, TimestampData.fromEpochMillis(endMs));
        row.setField(row.getArity() - 1, endMs - window.startMs());
        return rows.copyOf(row);
    }
}
