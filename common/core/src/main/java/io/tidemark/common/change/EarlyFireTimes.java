package io.tidemark.common.change;

/**
 * The times up to which streams may show windows that their watermarks have not closed. They make
 * nothing final, so a window that they show too soon is corrected like any other.
 *
 * @param clocks where the clocks would stand if they waited for no long open window of an earlier
 *     stream, and followed a table whose stamps are mostly ahead of the wall clock
 * @param restTimes the wall clock, as an event time, when the table was last found at rest
 */
public record EarlyFireTimes(Clocks clocks, Clocks restTimes) {
    public static final EarlyFireTimes NONE = new EarlyFireTimes(Clocks.NONE, Clocks.NONE);

    /** Those of a stream's result, in slot 0 like its watermark. */
    public static EarlyFireTimes ofResult(long watermarkMs, long restMs) {
        return new EarlyFireTimes(
                Clocks.NONE.advance(0, watermarkMs), Clocks.NONE.advance(0, restMs));
    }

    public EarlyFireTimes min(EarlyFireTimes other) {
        return new EarlyFireTimes(clocks.min(other.clocks), restTimes.min(other.restTimes));
    }

    public EarlyFireTimes max(EarlyFireTimes other) {
        return new EarlyFireTimes(clocks.max(other.clocks), restTimes.max(other.restTimes));
    }
}
