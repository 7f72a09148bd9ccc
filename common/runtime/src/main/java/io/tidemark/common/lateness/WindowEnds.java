package io.tidemark.common.lateness;

import java.io.Serializable;

/** The ends of the first and the last window of a row, as far as its time alone can tell. */
public interface WindowEnds extends Serializable {
    /** For streams without fixed windows: a row is late once the watermark has passed its time. */
    WindowEnds BY_OWN_TIME = new ByOwnTime();

    /** From this watermark on, a change of the row is a correction. */
    long firstEndMs(long timeMs);

    /** From this watermark on, no window of the row is open. */
    long lastEndMs(long timeMs);

    /** See {@link #BY_OWN_TIME}. */
    record ByOwnTime() implements WindowEnds {
        @Override
        public long firstEndMs(long timeMs) {
            return timeMs + 1;
        }

        @Override
        public long lastEndMs(long timeMs) {
            return timeMs + 1;
        }
    }
}
