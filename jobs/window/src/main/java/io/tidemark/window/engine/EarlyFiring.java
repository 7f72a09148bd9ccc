package io.tidemark.window.engine;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.window.kind.TimeRange;
import io.tidemark.window.kind.WindowKind;
import java.util.List;

/**
 * The time up to which open windows are emitted early, as if a second watermark had closed them. It
 * frees no state, and a window that it has emitted is corrected like any other.
 */
public final class EarlyFiring {

    private long timeMs = TimeRange.BEGINNING;
    private long emittedMs = TimeRange.BEGINNING;

    /** No row so far is later than this. */
    private long latestRowMs = TimeRange.BEGINNING;

    /** Merges what {@link #write} wrote in each subtask. */
    public static EarlyFiring restore(List<ByteReader> saved) {
        EarlyFiring early = new EarlyFiring();
        // A stream that has stored no such time may hold any rows.
        early.latestRowMs = saved.isEmpty() ? TimeRange.NEVER : TimeRange.BEGINNING;
        early.emittedMs = saved.isEmpty() ? TimeRange.BEGINNING : TimeRange.NEVER;
        for (ByteReader in : saved) {
            long savedMs = in.readLong();
            early.timeMs = Math.max(early.timeMs, savedMs);
            early.emittedMs = Math.min(early.emittedMs, savedMs);
            early.latestRowMs = Math.max(early.latestRowMs, in.readLong());
        }
        return early;
    }

    /** Every window that is due must have been emitted. */
    public void write(ByteWriter out) {
        out.writeLong(timeMs).writeLong(latestRowMs);
    }

    long timeMs() {
        return timeMs;
    }

    /** Every shard has emitted the windows that were due by this time. */
    long emittedMs() {
        return emittedMs;
    }

    void allEmitted() {
        emittedMs = timeMs;
    }

    /** Makes the next firing visit every open window. */
    void forgetEmitted() {
        emittedMs = TimeRange.BEGINNING;
    }

    /** Switches early firing off, once the watermark has overtaken it. */
    void retire() {
        timeMs = TimeRange.BEGINNING;
        forgetEmitted();
    }

    void noteRow(long rowMs) {
        latestRowMs = Math.max(latestRowMs, rowMs);
    }

    void advance(long newMs) {
        // A window that waits for its end is due at NEVER.
        timeMs = Math.max(timeMs, Math.min(newMs, TimeRange.NEVER - 1));
    }

    /** Advances only as far as the rows so far need, so later rows of a replay wait as usual. */
    void rest(long restMs, WindowKind kind) {
        if (latestRowMs != TimeRange.BEGINNING) {
            advance(latestRowMs < restMs ? Math.min(restMs, kind.allDueMs(latestRowMs)) : restMs);
        }
    }
}
