package io.tidemark.window.engine;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.window.kind.TimeRange;
import io.tidemark.window.kind.WindowCloseRule;
import io.tidemark.window.kind.WindowKind;
import io.tidemark.window.kind.WindowSpan;
import java.util.OptionalLong;
import java.util.function.LongConsumer;

/** Frees a shard's windows that the horizon has made final, and the rows that no other needs. */
final class WindowCleanup {
    private final WindowSpec spec;
    private final WindowKind kind;
    private final ShardRows rows;
    private final EmittedWindows emitted;
    private WindowId lastFreed = WindowId.NONE;

    WindowCleanup(WindowSpec spec, ShardRows rows, EmittedWindows emitted) {
        this.spec = spec;
        this.kind = spec.kind();
        this.rows = rows;
        this.emitted = emitted;
    }

    /** The id of the last window that was freed, after which the sequence numbers go on. */
    WindowId lastFreed() {
        return lastFreed;
    }

    /** Whether a new window could still have the time of the last freed one. */
    boolean sequenceGoesOn() {
        return kind.grid() == null
                && !lastFreed.equals(WindowId.NONE)
                && lastFreed.time().ms() >= rows.freedMs();
    }

    /**
     * The final windows must have been emitted. Returns the next horizon that frees more, if any.
     *
     * @param lastStart gets the start of the last window that is freed
     */
    OptionalLong upTo(long horizonMs, LongConsumer lastStart) {
        long finalRows = 0;
        long lastStartMs = TimeRange.BEGINNING;
        WindowSpan window = kind.near(rows, TimeRange.BEGINNING);
        for (;
                window != null && WindowCloseRule.isClosed(window, horizonMs);
                window = kind.next(rows, window)) {
            lastFreed = lastFreed.following(spec.timeOf(window));
            finalRows = window.to();
            lastStartMs = window.start().ms();
        }
        if (finalRows > 0) {
            emitted.forgetThrough(lastFreed);
            lastStart.accept(lastStartMs);
        }
        long unneeded = window == null ? rows.size() : window.from();
        // A row that is in no window yet may still join one, unless it is behind the horizon.
        long dropped =
                finalRows >= unneeded
                        ? unneeded
                        : Math.max(finalRows, Math.min(unneeded, rows.rankOf(horizonMs)));
        rows.free(dropped, horizonMs);
        if (window == null) {
            return leftOverUntil();
        }
        if (window.from() == dropped && kind.isEndless() && rows.isSummarized()) {
            // The last row behind the horizon stays, as the neighbour of those that may still
            // change.
            rows.carry(Math.min(rows.rankOf(horizonMs), window.to() - dropped) - 1);
        }
        return OptionalLong.of(window.closesAtMs());
    }

    private OptionalLong leftOverUntil() {
        if (rows.size() > 0) {
            return OptionalLong.of(rows.timeAt(rows.size() - 1).ms() + 1);
        }
        return sequenceGoesOn() ? OptionalLong.of(lastFreed.time().ms() + 1) : OptionalLong.empty();
    }

    void save(ByteWriter out) {
        if (lastFreed.equals(WindowId.NONE)) {
            out.writeNull();
        } else {
            lastFreed.write(out);
        }
    }

    void read(ByteReader in) {
        lastFreed = in.readNull() ? WindowId.NONE : WindowId.read(in);
    }
}
