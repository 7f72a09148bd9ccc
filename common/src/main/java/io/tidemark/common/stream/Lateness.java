package io.tidemark.common.stream;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.change.Clocks;
import io.tidemark.common.syntax.StreamOptions;
import java.io.Serializable;

/**
 * How a stream derives two times from its clock. Windows close at the <em>mark</em>. Their state is
 * freed at the <em>horizon</em>, which trails the mark by {@code DELETE_MARK}, or by nothing with
 * {@code IGNORE EXPIRED 1}. Either is {@link Clocks#UNSET} while it stands before all rows.
 */
public record Lateness(StreamOptions options, long watermarkMs, Closing closing)
        implements Serializable {

    public long markOf(long clockMs) {
        return clockMs == Clocks.UNSET ? Clocks.UNSET : clockMs - watermarkMs;
    }

    public long horizonOf(long markMs) {
        Long keepMs = options.keepMs();
        return markMs == Clocks.UNSET || keepMs == null ? Clocks.UNSET : markMs - keepMs;
    }

    /** The clock at which all that a row touches is freed, in a stream that frees state. */
    public long freedAtClockMs(long timeMs) {
        return closing.lastMs(timeMs) + watermarkMs + requireNonNull(options.keepMs());
    }
}
