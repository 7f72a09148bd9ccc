package io.tidemark.common.change;

/**
 * The times up to which streams may show windows that their marks have not closed. They make
 * nothing final, so a window that they show too soon is corrected like any other.
 *
 * @param clocks where the clocks would stand if they waited for no long open window of an earlier
 *     stream, and followed a table whose stamps are mostly ahead of the wall clock
 * @param restTimes the wall clock, as an event time, when the table was last found at rest
 */
public record Early(Clocks clocks, Clocks restTimes) {
    public static final Early NONE = new Early(Clocks.NONE, Clocks.NONE);

    /** Those of a stream's result, in slot 0 like its mark. */
    public static Early ofResult(long markMs, long restMs) {
        return new Early(Clocks.NONE.advance(0, markMs), Clocks.NONE.advance(0, restMs));
    }

    public Early min(Early other) {
        return new Early(clocks.min(other.clocks), restTimes.min(other.restTimes));
    }

    public Early max(Early other) {
        return new Early(clocks.max(other.clocks), restTimes.max(other.restTimes));
    }
}
