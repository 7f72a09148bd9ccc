package io.tidemark.common.stream;

import java.io.Serializable;

/** The marks at which the windows of a row close, as far as its time alone can tell. */
public interface Closing extends Serializable {
    /** Where windows are cut by rows, or there is no window, a row is behind when time < mark. */
    Closing BY_OWN_TIME = new ByOwnTime();

    /** From this mark on, a change of the row is a correction. */
    long firstMs(long timeMs);

    /** From this mark on, no window of the row is open. */
    long lastMs(long timeMs);

    /** See {@link #BY_OWN_TIME}. */
    record ByOwnTime() implements Closing {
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
