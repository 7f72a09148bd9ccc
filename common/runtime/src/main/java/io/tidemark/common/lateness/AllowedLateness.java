package io.tidemark.common.lateness;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.change.Clocks;
import io.tidemark.common.syntax.StreamOptions;
import java.io.Serializable;

/**
 * How long a stream accepts late changes. The <em>watermark</em>, at which windows close, trails
 * the clock by {@code WATERMARK}. The <em>horizon</em>, at which they become final and are freed,
 * trails the watermark by {@code DELETE_MARK}, or by nothing with {@code IGNORE EXPIRED 1}. Without
 * either option there is no horizon, which is {@link Clocks#UNSET}.
 *
 * <p>With {@code WATERMARK 2m DELETE_MARK 1h} and the clock at 12:00, a late row still corrects the
 * window that ends at 11:00, and is rejected if its window ended at 10:50.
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

    /** The clock at which a row's last window is freed. The stream must free its state. */
    public long freedAtClockMs(long timeMs) {
        return windowEnds.lastEndMs(timeMs) + watermarkDelayMs + requireNonNull(options.keepMs());
    }
}
