package io.tidemark.window.engine;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.codec.StoredFormat;
import io.tidemark.window.kind.TimeRange;
import io.tidemark.window.kind.WindowKind;
import java.util.List;

/**
 * The time by which open windows are shown, as if a second watermark closed them. It frees nothing,
 * and goes back only from behind the watermark, so a window that was shown stays and is corrected.
 */
public final class EarlyFiring {
    public static final StoredFormat FORMAT = new StoredFormat("early windows", 1);

    private long timeMs = TimeRange.BEGINNING;
    private long emittedMs = TimeRange.BEGINNING;

    /** No row so far is later than this. */
    private long latestRowMs = TimeRange.BEGINNING;

    /** From what {@link #write} wrote, in each engine that used to share a store. */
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

    /** All that is due must have been shown. */
    public void write(ByteWriter out) {
        out.writeLong(timeMs).writeLong(latestRowMs);
    }

    long timeMs() {
        return timeMs;
    }

    /** Every shard has shown the windows that were due by this time. */
    long emittedMs() {
        return emittedMs;
    }

    void allEmitted() {
        emittedMs = timeMs;
    }

    /** Has every open window looked at again. */
    void forgetEmitted() {
        emittedMs = TimeRange.BEGINNING;
    }

    /** For when the watermark shows all that it does. */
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

    /**
     * Goes no further than the rows need, so the next windows of a replay wait for the watermark.
     */
    void rest(long restMs, WindowKind kind) {
        if (latestRowMs != TimeRange.BEGINNING) {
            advance(latestRowMs < restMs ? Math.min(restMs, kind.allDueMs(latestRowMs)) : restMs);
        }
    }
}
