package io.tidemark.window.kind;

import io.tidemark.common.lateness.AllowedLateness;
import io.tidemark.window.aggregate.Moment;
import org.jspecify.annotations.Nullable;

/**
 * Decides when a window closes: when the watermark shows that no punctual row can join it any more.
 * The watermark is the stream's clock (the highest event time, in the slowest input partition) less
 * its {@code WATERMARK} delay.
 *
 * <p>With {@code INTERVAL(10m)} and {@code WATERMARK 2m}, the window from 10:00 to 10:10 is still
 * open after a row of 10:11:59. A row of 10:12:00 moves the watermark to 10:10 and closes it, and
 * its result is emitted. A row of 10:03 that arrives afterwards corrects that result, unless {@link
 * AllowedLateness} has made the window final.
 *
 * <p>The methods give the lowest watermark that closes a window of each kind. A trigger or a table
 * at rest may emit a window sooner, but does not close it.
 */
public final class WindowCloseRule {
    private WindowCloseRule() {}

    /** An {@code INTERVAL} excludes its end, so the watermark only has to reach that. */
    static long ofInterval(long endMs) {
        return endMs;
    }

    /** A row exactly one gap after the last still joins a session, so the watermark must pass. */
    static long ofSession(long lastRowMs, long gapMs) {
        return lastRowMs + gapMs + 1;
    }

    /** A state window closes at the first row of another state, and stays open without one. */
    static long ofStateWindow(@Nullable Moment nextStateStart) {
        return nextStateStart == null ? TimeRange.NEVER : nextStateStart.ms();
    }

    /** A count or event window closes when it has its last row, and the watermark passes that. */
    static long ofCountOrEventWindow(boolean complete, Moment lastRow) {
        return complete ? lastRow.ms() + 1 : TimeRange.NEVER;
    }

    /** The end of input closes all, but for an event window that never met its end condition. */
    public static boolean isClosed(WindowSpan window, long watermarkMs) {
        return window.hasEnd() && window.closesAtMs() <= watermarkMs;
    }
}
