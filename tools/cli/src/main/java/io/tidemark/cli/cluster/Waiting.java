package io.tidemark.cli.cluster;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.apache.flink.api.common.time.Deadline;

/**
 * Polls a cluster. A call that gets no answer counts as "not yet", since a leader may be changing.
 */
final class Waiting {
    private static final Duration PAUSE = Duration.ofMillis(250);

    private static final Duration LONGEST_SILENCE = Duration.ofMinutes(2);

    private Waiting() {}

    /** Whether the condition came to hold. Throws if the cluster stays silent. */
    static boolean until(Duration patience, BooleanSupplier condition) {
        Deadline silence = Deadline.fromNow(LONGEST_SILENCE);
        for (Deadline deadline = Deadline.fromNow(patience); deadline.hasTimeLeft(); pause(PAUSE)) {
            try {
                if (condition.getAsBoolean()) {
                    return true;
                }
                silence = Deadline.fromNow(LONGEST_SILENCE);
            } catch (FlinkRest.Unanswered e) {
                if (silence.isOverdue()) {
                    throw e;
                }
            }
        }
        return condition.getAsBoolean();
    }

    static void pause(Duration time) {
        LockSupport.parkNanos(time.toNanos());
    }
}
