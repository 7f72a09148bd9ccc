package io.tidemark.common.change;

/**
 * The event times up to which streams may emit windows before the watermark closes them. Such a
 * result is not final: later rows correct it.
 *
 * @param clocks where the clocks would be if they did not wait for a long open window of an
 *     upstream stream, and if they followed event times that are mostly ahead of the wall clock
 * @param restTimes the wall clock, as an event time, when the table was last at rest: fully read,
 *     with no new rows
 */
public record EarlyFireTimes(Clocks clocks, Clocks restTimes) {
    public static final EarlyFireTimes NONE = new EarlyFireTimes(Clocks.NONE, Clocks.NONE);

    /** The times of a stream's result, in slot 0 like its watermark. */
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
