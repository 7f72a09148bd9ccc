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

    /**
     * Merges what {@link #write} wrote in each subtask. The next firing visits every open window,
     * since the engine may have been behind, and an edit may have changed which windows are due.
     */
    public static EarlyFiring restore(List<ByteReader> saved) {
        EarlyFiring early = new EarlyFiring();
        // A stream that has stored no such time may hold any rows.
        early.latestRowMs = saved.isEmpty() ? TimeRange.NEVER : TimeRange.BEGINNING;

        for (ByteReader in : saved) {
            early.timeMs = Math.max(early.timeMs, in.readLong());
            early.latestRowMs = Math.max(early.latestRowMs, in.readLong());
        }
        return early;
    }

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

    /** Switches early firing off, once the watermark has overtaken it. */
    void retire() {
        timeMs = TimeRange.BEGINNING;
        emittedMs = TimeRange.BEGINNING;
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
