package io.tidemark.window.engine;

import io.tidemark.common.change.Clocks;
import io.tidemark.common.codec.Bytes;
import io.tidemark.window.tree.HeapBudget;

/**
 * Stands ahead of an engine whose stream has {@code delta} or {@code increase}, and gives each row
 * its steps.
 */
public final class Steps {
    private final WindowEngine engine;
    private final PreviousRows rows;

    /** Whether the engine needs the watermark that each change came with. */
    private final boolean sequenced;

    private long watermarkMs = Clocks.UNSET;

    public Steps(
            PreviousRows.Spec steps,
            WindowSpec windows,
            WindowEngine engine,
            ShardStore store,
            HeapBudget.Limits limits) {
        this.engine = engine;
        this.sequenced =
                windows.kind().reachesFinalWindows() && windows.lateness().options().freesState();
        this.rows =
                new PreviousRows(
                        steps,
                        PreviousRows.OF_ROWS,
                        store,
                        limits,
                        (partition, removed, added) ->
                                engine.apply(
                                        partition,
                                        new RowChange(removed, added, false, watermarkMs)));
    }

    public void apply(Bytes partition, RowChange change) {
        if (sequenced && change.watermarkMs() != watermarkMs) {
            flush();
            watermarkMs = change.watermarkMs();
        }
        rows.apply(partition, change);
    }

    /** Must come before the engine's watermark moves, and before it is saved. */
    public void flush() {
        long expiredMs = engine.expiredBeforeMs();
        rows.flush(partition -> expiredMs);
    }
}
