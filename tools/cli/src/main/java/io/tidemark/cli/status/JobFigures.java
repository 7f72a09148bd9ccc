package io.tidemark.cli.status;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a job's metrics add up to. A figure is null if the job has none, or does not run.
 *
 * @param readUpToMs the wall time up to which all its sources have been read
 * @param catchingUp whether a scan, a rebuild or the like is under way
 */
public record JobFigures(
        @Nullable Long lagMs,
        @Nullable Long unread,
        @Nullable Long clockMs,
        @Nullable Long late,
        @Nullable Long rejected,
        @Nullable Long logHeldBytes,
        @Nullable Long changesRead,
        @Nullable Long readUpToMs,
        boolean catchingUp,
        List<TableReport> tables) {
    public static final JobFigures NONE = new JobMetrics().figures();

    /** Those that still hold once the job has ended. Its slot stays, and holds at least as much. */
    public JobFigures lasting() {
        return new JobFigures(
                null, null, clockMs, late, rejected, logHeldBytes, null, null, false, List.of());
    }

    public JobFigures withLogHeld(@Nullable Long bytes) {
        return new JobFigures(
                lagMs,
                unread,
                clockMs,
                late,
                rejected,
                bytes,
                changesRead,
                readUpToMs,
                catchingUp,
                tables);
    }

    /** Whether all that was written before this time has been read, and nothing else is due. */
    public boolean hasReadUpTo(long timeMs) {
        return readUpToMs != null && readUpToMs > timeMs && !catchingUp;
    }
}
