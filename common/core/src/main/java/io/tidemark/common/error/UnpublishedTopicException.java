package io.tidemark.common.error;

import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** A script reads a topic of a connected database, and no writer has published its columns yet. */
public final class UnpublishedTopicException extends ScriptException {
    /** Is in each message, so that a client can tell this failure in a cluster's answer. */
    private static final String CAUSE = "no writer has published the columns of topic";

    /** How long to wait before the next try. */
    private static final Duration PAUSE = Duration.ofSeconds(2);

    public UnpublishedTopicException(Position position, String topic, String remedy) {
        super("%s: %s '%s' yet. %s".formatted(position, CAUSE, topic, remedy));
    }

    /**
     * Plans until that no longer fails for this cause, and says once what it waits for.
     *
     * @param pause waits, and returns false to give up
     */
    public static <T> Optional<T> await(
            Supplier<T> planning, Consumer<String> waiting, Predicate<Duration> pause) {
        for (String said = ""; ; ) {
            try {
                return Optional.of(planning.get());
            } catch (ScriptException e) {
                String message = String.valueOf(e.getMessage());
                if (!message.contains(CAUSE)) {
                    throw e;
                } else if (!message.equals(said)) {
                    waiting.accept(message + " Waiting for it ...");
                    said = message;
                }
            }
            if (!pause.test(PAUSE)) {
                return Optional.empty();
            }
        }
    }
}
