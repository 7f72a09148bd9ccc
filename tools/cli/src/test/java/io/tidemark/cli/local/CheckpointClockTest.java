package io.tidemark.cli.local;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.PrimitiveIterator;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Test;

class CheckpointClockTest {
    /**
     * Gives a dot for each tick without activity, a plus for one with, and a C for each checkpoint.
     * The first so many fail.
     */
    private static String trace(String activity, Duration linger, int failures) {
        StringBuilder trace = new StringBuilder();
        PrimitiveIterator.OfInt ticks = activity.chars().iterator();
        AtomicInteger checkpoints = new AtomicInteger();
        CompletableFuture<String> result = new CompletableFuture<>();
        BooleanSupplier wasActive =
                () -> {
                    if (!ticks.hasNext()) {
                        result.complete(trace.toString());
                        return false;
                    }
                    char tick = (char) ticks.nextInt();
                    trace.append(tick);
                    return tick == '+';
                };
        try (CheckpointClock clock = new CheckpointClock(1, linger, wasActive, () -> {})) {
            clock.start(
                    () -> {
                        trace.append('C');
                        return checkpoints.incrementAndGet() > failures
                                ? CompletableFuture.completedFuture(1L)
                                : CompletableFuture.failedFuture(
                                        new IllegalStateException("It restarts."));
                    });
            return result.orTimeout(1, TimeUnit.MINUTES).join();
        }
    }

    @Test
    void anIdleJobGetsACheckpointAsSoonAsItIsActive() {
        assertThat(trace("..+..++.", Duration.ZERO, 0)).isEqualTo("..+C..+C+C.");
    }

    @Test
    void checkpointsGoOnForAWhile() {
        assertThat(trace("+..", Duration.ofHours(1), 0)).isEqualTo("+C.C.C");
    }

    @Test
    void aFailedCheckpointIsTriedAgain() {
        assertThat(trace("+....", Duration.ZERO, 2)).isEqualTo("+C.C.C..");
    }
}
