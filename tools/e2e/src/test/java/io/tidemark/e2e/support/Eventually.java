package io.tidemark.e2e.support;

import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;

/** Waits for an assertion to hold. */
public final class Eventually {
    /** While working on a test that fails, set the property lower to see its failure sooner. */
    public static final Duration PATIENCE =
            Duration.ofSeconds(Long.getLong("test.patience.seconds", 120));

    private Eventually() {}

    /**
     * A table that does not exist yet, or a file that goes while it is listed, counts as "not yet".
     */
    public static void holds(ThrowingRunnable assertion) {
        holds(PATIENCE, assertion);
    }

    public static void holds(Duration patience, ThrowingRunnable assertion) {
        AtomicLong tookMs = new AtomicLong();
        Awaitility.await()
                .atMost(patience)
                // A costly assertion must leave the processors to what it waits for.
                .pollInterval(
                        (count, last) -> Duration.ofMillis(Math.min(100 + 2 * tookMs.get(), 2_000)))
                .pollInSameThread()
                .ignoreExceptionsMatching(
                        e -> e instanceof SQLException || e instanceof java.io.UncheckedIOException)
                .untilAsserted(
                        () -> {
                            long startNs = System.nanoTime();
                            try {
                                assertion.run();
                            } finally {
                                tookMs.set(
                                        TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startNs));
                            }
                        });
    }
}
