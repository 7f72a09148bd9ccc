package io.tidemark.watermark.operator;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.bytes.ByteReader;
import io.tidemark.common.bytes.Bytes;
import io.tidemark.common.bytes.StoredFormat;
import io.tidemark.common.change.Change;
import io.tidemark.common.change.Clocks;
import io.tidemark.common.change.Early;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.Progress;
import io.tidemark.common.change.SnapshotPhase;
import io.tidemark.common.clock.ClockStep;
import io.tidemark.common.clock.ProgressValve;
import io.tidemark.common.metrics.StreamMeter;
import io.tidemark.common.runtime.Definition;
import io.tidemark.common.runtime.Initializer;
import io.tidemark.common.runtime.Routed;
import io.tidemark.common.runtime.SharedState;
import io.tidemark.common.runtime.Step;
import io.tidemark.common.syntax.StreamOptions;
import io.tidemark.watermark.order.HeldRows;
import io.tidemark.watermark.order.SentRows;
import io.tidemark.watermark.order.Sorter;
import io.tidemark.watermark.order.SpillingQueue;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.jspecify.annotations.Nullable;

/**
 * Runs a {@link Sorter} in Flink, and publishes its mark. It has one subtask whatever the job's
 * parallelism, since a sink keeps the order of one sender but not that between two.
 */
final class SortStep extends Step<Routed<Arrival>, Event> implements Definition.Holder {
    /** All state is under this one key, because only keyed state lives on disk. */
    static final Bytes KEY = Bytes.EMPTY;

    private static final long serialVersionUID = 1L;
    private static final StoredFormat FORMAT = new StoredFormat("sorter", 1);

    private final OrderedStream stream;

    private transient SharedState state;
    private transient boolean addedByAnEdit;
    private transient SentRows sentRows;
    private transient HeldRows held;
    private transient Sorter sorter;
    private transient ProgressValve valve;
    private transient long earlyMarkMs;
    private transient long restMs;
    private transient @Nullable Progress sent;

    SortStep(OrderedStream stream) {
        this.stream = stream;
    }

    @Initializer
    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        stream.definition().guard(context);
        setCurrentKey(KEY);
        state = new SharedState(context, FORMAT);
        FlinkStore sentStore = new FlinkStore(context, "sent");
        FlinkStore heldStore = new FlinkStore(context, "held");
        boolean repaired = stream.admission().repair().claim(context);
        if (repaired) {
            sentStore.clear();
            heldStore.clear();
        }
        ByteReader restored = repaired ? null : state.restored().stream().findFirst().orElse(null);
        addedByAnEdit = restored != null && restored.readLong() == 1;
        sentRows = new SentRows(stream.result(), sentStore, this::send);
        held =
                new HeldRows(
                        new SpillingQueue(heldStore, SpillingQueue.Limits.DEFAULT),
                        stream.result().rowType().getFieldCount(),
                        stream.admission().source().key().size());
        sorter = new Sorter(held, delayMs(), this::show);
        if (restored != null) {
            sorter.restore(restored);
        }
        valve = new ProgressValve();
        earlyMarkMs = Clocks.UNSET;
        restMs = Clocks.UNSET;
    }

    private long delayMs() {
        StreamOptions options = stream.admission().lateness().options();
        return switch (options.trigger()) {
            case AT_ONCE -> 0;
            // A row waits up to one period for the tick that sees it, and one for that which sends
            // it.
            case MAX_DELAY ->
                    Math.max(options.maxDelayMs() - 2 * ClockStep.PROGRESS_PERIOD.toMillis(), 0);
            case DEFAULT, WINDOW_CLOSE, FORCE_WINDOW_CLOSE -> Sorter.UNTIL_CLOSED;
        };
    }

    @Override
    public void open() {
        StreamMeter.reportHeld(this, stream.admission().stream(), held::count, held::count);
        every(
                ClockStep.PROGRESS_PERIOD,
                () -> {
                    flush();
                    sorter.tick(getProcessingTimeService().getCurrentProcessingTime());
                });
    }

    @Override
    protected void process(Routed<Arrival> routed) {
        Arrival arrival = routed.value();
        if (arrival != null) {
            addedByAnEdit |= arrival.addedByAnEdit();
            sorter.advance(arrival.markMs());
            sorter.apply(arrival.change());
        } else if (valve.accept(requireNonNull(routed.progress()))) {
            sorter.advance(stream.admission().markOf(valve.clocks()));
            showEarly(valve.early());
            if (stream.admission().repair().readsAgain()
                    && valve.snapshot() == SnapshotPhase.ENDED
                    && (sent == null || sent.snapshot() != SnapshotPhase.ENDED)) {
                // The end of a rebuild must follow the delayed rows, or its sink would delete them.
                sorter.finish(false);
            }
            flush();
        }
    }

    private void showEarly(Early early) {
        StreamOptions options = stream.admission().lateness().options();
        if (!options.fillHistory() && !options.ignoreUpdate() && !stream.remembersSentRows()) {
            // It relies on the mark to stop the delete of a row that it never sent.
            return;
        }
        long newMarkMs = Math.max(earlyMarkMs, stream.admission().earlyMarkOf(early));
        sorter.showEarly(newMarkMs);
        earlyMarkMs = newMarkMs;
        long newRestMs = stream.admission().restTimeOf(early);
        if (newRestMs > restMs) {
            sorter.rest(newRestMs);
            restMs = newRestMs;
        }
    }

    private void show(Change change) {
        if (stream.remembersSentRows() || addedByAnEdit) {
            sentRows.accept(change);
        } else {
            send(change);
        }
    }

    private void send(Change change) {
        if (sent == null) {
            // Ahead of the first row, so that no reader takes a row's time for its clock. The mark
            // itself may already be past this row.
            publish(Clocks.UNSET, Early.NONE);
        }
        emit(change);
    }

    @Override
    protected void flush() {
        publish(sorter.markMs(), Early.ofResult(Math.max(sorter.markMs(), earlyMarkMs), restMs));
    }

    private void publish(long markMs, Early early) {
        Progress mark = Progress.ofMark(0, 1, markMs, valve.snapshot()).with(early);
        if (!mark.equals(sent)) {
            sent = mark;
            emit(mark);
        }
    }

    @Override
    public void finish() {
        sorter.finish(stream.closesAtEnd());
        if (stream.closesAtEnd()) {
            restMs = Math.max(restMs, stream.admission().clock().wallMs());
        }
        flush();
    }

    /** Flink snapshots the keyed state after this, so the pages that it writes are included. */
    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        state.store(out -> sorter.save(out.writeLong(addedByAnEdit ? 1 : 0)));
    }

    @Override
    public Definition definition() {
        return stream.definition();
    }
}
