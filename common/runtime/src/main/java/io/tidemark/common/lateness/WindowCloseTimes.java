package io.tidemark.common.lateness;

import java.io.Serializable;

/** The watermarks at which the windows of a row close, as far as its time alone can tell. */
public interface WindowCloseTimes extends Serializable {
    /**
     * Where windows are cut by rows, or there is no window, a row is behind when time < watermark.
     */
    WindowCloseTimes BY_OWN_TIME = new ByOwnTime();

    /** From this watermark on, a change of the row is a correction. */
    long firstMs(long timeMs);

    /** From this watermark on, no window of the row is open. */
    long lastMs(long timeMs);

    /** See {@link #BY_OWN_TIME}. */
    record ByOwnTime() implements WindowCloseTimes {
        @Override
        public long firstMs(long timeMs) {
            return timeMs + 1;
        }

        @Override
        public long lastMs(long timeMs) {
            return timeMs + 1;
        }
    }
}
