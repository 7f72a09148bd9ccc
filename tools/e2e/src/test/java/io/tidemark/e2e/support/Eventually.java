package io.tidemark.e2e.support;

import java.sql.SQLException;
import java.time.Duration;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;

/** Waits for an assertion to hold. */
public final class Eventually {
    private Eventually() {}

    /**
     * A table that does not exist yet, or a file that goes while it is listed, counts as "not yet".
     */
    public static void holds(ThrowingRunnable assertion) {
        Awaitility.await()
                .atMost(Duration.ofMinutes(2))
                .pollInterval(Duration.ofMillis(100))
                .pollInSameThread()
                .ignoreExceptionsMatching(
                        e -> e instanceof SQLException || e instanceof java.io.UncheckedIOException)
                .untilAsserted(assertion);
    }
}
