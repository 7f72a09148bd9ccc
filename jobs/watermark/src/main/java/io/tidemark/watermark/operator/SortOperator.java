package io.tidemark.watermark.operator;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.change.Change;
import io.tidemark.common.change.Clocks;
import io.tidemark.common.change.EarlyFireTimes;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.SnapshotPhase;
import io.tidemark.common.change.WatermarkEvent;
import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.Bytes;
import io.tidemark.common.codec.StoredFormat;
import io.tidemark.common.eventtime.EventTimeOperator;
import io.tidemark.common.eventtime.WatermarkValve;
import io.tidemark.common.metrics.StreamMetrics;
import io.tidemark.common.runtime.BaseOperator;
import io.tidemark.common.runtime.Initializer;
import io.tidemark.common.runtime.KeyedRecord;
import io.tidemark.common.runtime.Pacer;
import io.tidemark.common.state.StateSignature;
import io.tidemark.common.state.UnionState;
import io.tidemark.common.syntax.StreamOptions;
import io.tidemark.watermark.order.EventTimeSorter;
import io.tidemark.watermark.order.PendingRows;
import io.tidemark.watermark.order.SentRows;
import io.tidemark.watermark.order.SpillingQueue;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.jspecify.annotations.Nullable;

/**
 * Runs an {@link EventTimeSorter} in Flink, and publishes its watermark. It has one subtask
 * whatever the job's parallelism, since a sink keeps the order of one sender but not that between
 * two.
 */
final class SortOperator extends BaseOperator<KeyedRecord<SortInput>, Event>
        implements StateSignature.Holder {
    /** All state is under this one key, because only keyed state lives on disk. */
    static final Bytes KEY = Bytes.EMPTY;

    private static final StoredFormat FORMAT = new StoredFormat("sorter", 1, 2);

    private final OrderedStream stream;

    private transient UnionState state;
    private transient boolean addedByAnEdit;
    private transient SentRows sentRows;
    private transient PendingRows held;
    private transient EventTimeSorter sorter;
    private transient Pacer pacer;
    private transient WatermarkValve valve;
    private transient long earlyWatermarkMs;
    private transient long restMs;
    private transient @Nullable WatermarkEvent sent;

    SortOperator(OrderedStream stream) {
        this.stream = stream;
    }

    @Initializer
    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        stream.signature().guard(context);
        setCurrentKey(KEY);
        state = new UnionState(context, FORMAT);
        FlinkPageStore sentStore = new FlinkPageStore(context, "sent");
        FlinkPageStore heldStore = new FlinkPageStore(context, "held");
        boolean repaired = stream.lateDataSpec().repair().claim(context);
        if (repaired) {
            sentStore.clear();
            heldStore.clear();
        }
        ByteReader restored = repaired ? null : state.restored().stream().findFirst().orElse(null);
        addedByAnEdit = restored != null && restored.readLong() == 1;
        sentRows = new SentRows(stream.result(), sentStore, this::send);
        held =
                new PendingRows(
                        new SpillingQueue(heldStore, SpillingQueue.Limits.DEFAULT),
                        stream.result().rowType().getFieldCount(),
                        stream.lateDataSpec().source().key().size());
        sorter = new EventTimeSorter(held, delayMs(), this::onSorted);
        if (restored != null) {
            sorter.restore(restored);
        }
        pacer = new Pacer(this, sorter::step);
        valve = new WatermarkValve();
        earlyWatermarkMs = Clocks.UNSET;
        restMs = Clocks.UNSET;
    }

    private long delayMs() {
        StreamOptions options = stream.lateDataSpec().lateness().options();
        long periodMs = EventTimeOperator.PROGRESS_PERIOD.toMillis();
        return switch (options.trigger()) {
            case AT_ONCE -> 0;
            // A row waits up to one period for the tick that sees it, and one for that which sends
            // it.
            case MAX_DELAY -> Math.max(options.maxDelayMs() - 2 * periodMs, 0);
            case DEFAULT, WINDOW_CLOSE, FORCE_WINDOW_CLOSE -> EventTimeSorter.UNTIL_CLOSED;
        };
    }

    @Override
    public void open() {
        StreamMetrics.reportHeld(this, stream.lateDataSpec().stream(), held::count, held::count);
        every(
                EventTimeOperator.PROGRESS_PERIOD,
                () -> {
                    flush();
                    sorter.tick(getProcessingTimeService().getCurrentProcessingTime());
                    pacer.resume();
                });
    }

    @Override
    protected void process(KeyedRecord<SortInput> keyed) {
        SortInput input = keyed.value();
        if (input != null) {
            addedByAnEdit |= input.addedByAnEdit();
            sorter.advance(input.watermarkMs());
            sorter.apply(input.change());
        } else if (valve.accept(requireNonNull(keyed.progress()))) {
            sorter.advance(stream.lateDataSpec().watermarkOf(valve.clocks()));
            emitEarly(valve.early());
            if (stream.lateDataSpec().repair().readsAgain()
                    && valve.snapshot() == SnapshotPhase.ENDED
                    && (sent == null || sent.snapshot() != SnapshotPhase.ENDED)) {
                // The end of a rebuild must follow the delayed rows, or its sink would delete them.
                sorter.finish(false);
            }
            flush();
        }
    }

    private void emitEarly(EarlyFireTimes early) {
        StreamOptions options = stream.lateDataSpec().lateness().options();
        if (!options.fillHistory() && !options.ignoreUpdate() && !stream.remembersSentRows()) {
            // This stream relies on the watermark to drop the deletes of rows that it never sent.
            return;
        }
        long newWatermarkMs =
                Math.max(earlyWatermarkMs, stream.lateDataSpec().earlyWatermarkOf(early));
        sorter.emitEarly(newWatermarkMs);
        earlyWatermarkMs = newWatermarkMs;
        long newRestMs = stream.lateDataSpec().restTimeOf(early);
        if (newRestMs > restMs) {
            sorter.rest(newRestMs);
            restMs = newRestMs;
        }
    }

    private void onSorted(Change change) {
        if (stream.remembersSentRows() || addedByAnEdit) {
            sentRows.accept(change);
        } else {
            send(change);
        }
    }

    private void send(Change change) {
        if (sent == null) {
            // Tells readers to follow watermarks, not rows. The real one may be past this row.
            publish(
                    Clocks.UNSET,
                    valve.snapshot() == SnapshotPhase.ENDED
                            ? SnapshotPhase.RUNNING
                            : valve.snapshot(),
                    EarlyFireTimes.NONE);
        }
        noteActivity();
        emit(change);
    }

    @Override
    protected void flush() {
        long watermarkMs = sorter.watermarkMs();
        long earlyMs = Math.max(watermarkMs, sorter.sentBefore(earlyWatermarkMs));
        if (!sorter.isBehind()) {
            publish(watermarkMs, valve.snapshot(), EarlyFireTimes.ofResult(earlyMs, restMs));
        } else if (sent != null && sent.snapshot() == valve.snapshot()) {
            // A rest and a snapshot's end must follow all the rows that are due.
            publish(watermarkMs, valve.snapshot(), EarlyFireTimes.ofResult(earlyMs, Clocks.UNSET));
        }
    }

    private void publish(long watermarkMs, SnapshotPhase phase, EarlyFireTimes early) {
        WatermarkEvent watermark = WatermarkEvent.ofWatermark(0, 1, watermarkMs, phase).with(early);
        if (!watermark.equals(sent)) {
            sent = watermark;
            emit(watermark);
        }
    }

    @Override
    public void finish() throws Exception {
        sorter.finish(stream.closesAtEnd());
        pacer.runToEnd();
        if (stream.closesAtEnd()) {
            restMs = Math.max(restMs, stream.lateDataSpec().clock().wallMs());
        }
        flush();
        countUnclosed(
                stream.lateDataSpec().stream(),
                () -> {
                    sorter.finish(true);
                    pacer.runToEnd();
                });
    }

    /** Flink snapshots the keyed state after this, so the pages that it writes are included. */
    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        state.store(out -> sorter.save(out.writeLong(addedByAnEdit ? 1 : 0)));
    }

    @Override
    public StateSignature signature() {
        return stream.signature();
    }
}
