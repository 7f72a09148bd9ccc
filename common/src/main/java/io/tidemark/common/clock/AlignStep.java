package io.tidemark.common.clock;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.bytes.Bytes;
import io.tidemark.common.change.Change;
import io.tidemark.common.change.Clocks;
import io.tidemark.common.change.Early;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.Progress;
import io.tidemark.common.change.SnapshotPhase;
import io.tidemark.common.runtime.Initializer;
import io.tidemark.common.runtime.Routed;
import io.tidemark.common.runtime.Step;
import org.jspecify.annotations.Nullable;

/**
 * Stands behind a shuffle of changes, and tells each subtask's readers the whole table's clocks.
 */
public class AlignStep extends Step<Routed<Change>, Event> {
    private static final long serialVersionUID = 1L;

    private transient ProgressValve valve;
    private transient @Nullable Progress sent;
    private transient boolean begun;

    @Initializer
    @Override
    public void open() throws Exception {
        valve = new ProgressValve();
        every(ClockStep.PROGRESS_PERIOD, this::flush);
    }

    /** Called once, ahead of all that it sends and of the first checkpoint. */
    protected void sendFirst() throws Exception {}

    private void begin() throws Exception {
        if (!begun) {
            begun = true;
            sendFirst();
        }
    }

    /**
     * Called before each progress, with its input's phase. While this is true, readers are told
     * that a snapshot runs, and no clock.
     */
    protected boolean holdsBack(SnapshotPhase input) throws Exception {
        return false;
    }

    /** Passes a change on. */
    protected void pass(Bytes key, Change change) throws Exception {
        emit(change);
    }

    /** Called each time the readers have been told the clocks, also if those have not moved. */
    protected void announced(Clocks clocks) throws Exception {}

    @Override
    protected final void process(Routed<Change> routed) throws Exception {
        begin();
        Progress progress = routed.progress();
        if (progress == null) {
            pass(routed.key(), requireNonNull(routed.value()));
            return;
        }
        SnapshotPhase before = valve.snapshot();
        boolean wasMark = valve.isMark();
        if (valve.accept(progress) && (valve.snapshot() != before || valve.isMark() != wasMark)) {
            // At once, so that news of a snapshot or of marks stays ahead of the rows.
            flush();
        }
    }

    @Override
    protected final void flush() throws Exception {
        begin();
        boolean held = holdsBack(valve.snapshot());
        Clocks clocks = held ? Clocks.NONE : valve.clocks();
        Progress progress =
                new Progress(
                        subtask(),
                        1,
                        parallelism(),
                        true,
                        held ? SnapshotPhase.RUNNING : valve.snapshot(),
                        clocks,
                        valve.isMark(),
                        held ? Early.NONE : valve.early());
        if (!progress.equals(sent)) {
            sent = progress;
            emit(progress);
        }
        announced(clocks);
    }
}
