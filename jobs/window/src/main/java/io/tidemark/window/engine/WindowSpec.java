package io.tidemark.window.engine;

import io.tidemark.common.lateness.AllowedLateness;
import io.tidemark.common.syntax.StreamOptions;
import io.tidemark.common.syntax.WindowClause;
import io.tidemark.window.aggregate.Aggregate;
import io.tidemark.window.aggregate.Moment;
import io.tidemark.window.kind.WindowKind;
import io.tidemark.window.kind.WindowSpan;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the engine needs to know of a stream.
 *
 * @param aggregates those that {@linkplain Aggregate.Kind#needsValues need values} come last
 * @param entryColumns how many values an entry has
 * @param keyedByEnd whether results tell windows apart by their end rather than by their start
 * @param fill null if gaps are not filled
 */
public record WindowSpec(
        WindowKind kind,
        List<Aggregate> aggregates,
        int entryColumns,
        AllowedLateness lateness,
        boolean keyedByEnd,
        WindowClause.Fill.@Nullable Mode fill)
        implements Serializable {

    /**
     * The time of a window's {@link WindowId}. On a grid either bound will do, and windows close by
     * their ends.
     */
    Moment timeOf(WindowSpan window) {
        return keyedByEnd || kind.grid() != null ? window.end() : window.start();
    }

    /** The {@link EarlyFiring} time from which a window is emitted. */
    long dueMs(WindowSpan window) {
        return isDueByStart()
                ? Math.min(window.start().ms() + 1, window.closesAtMs())
                : window.closesAtMs();
    }

    /**
     * Early timers fire up to this time, so that those which the watermark has overtaken do not
     * pile up.
     */
    long earlyTimersDueMs(long watermarkMs, long earlyMs) {
        return isDueByStart() ? earlyMs : Math.max(watermarkMs, earlyMs);
    }

    /** Whether nothing happens to a window when it closes, so that it needs no timer. */
    boolean ignoresClosing() {
        return kind.isOneWindowEach()
                && lateness.options().trigger() == StreamOptions.Trigger.AT_ONCE
                && !lateness.options().freesState();
    }

    private boolean isDueByStart() {
        return kind.isDueByStart() && lateness.options().firesAtRest();
    }
}
