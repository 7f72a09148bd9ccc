package io.tidemark.common.syntax;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * The clauses between a stream's name and {@code INTO}. A null time was not given.
 *
 * @param maxDelayMs counts only with {@link Trigger#MAX_DELAY}
 * @param watermarkDelayMs null if the statement leaves it to the table
 */
public record StreamOptions(
        Trigger trigger,
        long maxDelayMs,
        @Nullable Long watermarkDelayMs,
        boolean ignoreExpired,
        boolean ignoreUpdate,
        boolean fillHistory,
        @Nullable Long deleteMarkMs,
        @Nullable Long ignoreDeleteAfterMs)
        implements Serializable {

    /** When the result of a window is emitted. */
    public enum Trigger {
        /** No TRIGGER clause: when the window closes, or earlier if {@link #firesAtRest}. */
        DEFAULT,
        AT_ONCE,
        WINDOW_CLOSE,
        MAX_DELAY,
        FORCE_WINDOW_CLOSE
    }

    /** How long the state of a closed window is kept, or null if it is kept for ever. */
    public @Nullable Long keepMs() {
        return ignoreExpired ? Long.valueOf(0) : deleteMarkMs;
    }

    /** Whether open windows that the wall clock has passed fire while no rows arrive. */
    public boolean firesAtRest() {
        return switch (trigger) {
            case DEFAULT -> !freesState();
            case AT_ONCE, MAX_DELAY -> true;
            case WINDOW_CLOSE, FORCE_WINDOW_CLOSE -> false;
        };
    }

    /** Whether no change can correct a closed window. */
    public boolean isFinalOnClose() {
        return Long.valueOf(0).equals(keepMs());
    }

    public boolean freesState() {
        return keepMs() != null;
    }

    /** Those of a stream that gives only its trigger. */
    public static StreamOptions of(Trigger trigger) {
        return new StreamOptions(trigger, 0, null, false, false, true, null, null);
    }
}
