package io.tidemark.common.lateness;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.change.Clocks;
import io.tidemark.common.syntax.StreamOptions;
import java.io.Serializable;

/**
 * How a stream derives two times from its clock. Windows close at the <em>watermark</em>. Their
 * state is freed at the <em>horizon</em>, which trails the watermark by {@code DELETE_MARK}, or by
 * nothing with {@code IGNORE EXPIRED 1}. Either is {@link Clocks#UNSET} while it stands before all
 * rows.
 */
public record AllowedLateness(StreamOptions options, long watermarkDelayMs, WindowEnds windowEnds)
        implements Serializable {

    public long watermarkOf(long clockMs) {
        return clockMs == Clocks.UNSET ? Clocks.UNSET : clockMs - watermarkDelayMs;
    }

    public long horizonOf(long watermarkMs) {
        Long keepMs = options.keepMs();
        return watermarkMs == Clocks.UNSET || keepMs == null ? Clocks.UNSET : watermarkMs - keepMs;
    }

    /** The clock at which all that a row touches is freed, in a stream that frees state. */
    public long freedAtClockMs(long timeMs) {
        return windowEnds.lastEndMs(timeMs) + watermarkDelayMs + requireNonNull(options.keepMs());
    }
}
