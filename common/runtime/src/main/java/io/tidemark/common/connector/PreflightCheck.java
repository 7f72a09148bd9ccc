package io.tidemark.common.connector;

import java.util.Optional;
import java.util.function.Consumer;

/** Checks a server before the job starts, so that a wrong address fails in seconds. */
public interface PreflightCheck {
    /** Changes nothing. Throws {@code NonRecoverableException} if the job cannot work. */
    default void preflight(Consumer<String> warnings) {}

    /** What it has outside the job. Asking for it connects to nothing. */
    default Optional<Footprint> footprint() {
        return Optional.empty();
    }
}
