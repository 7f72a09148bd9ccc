package io.tidemark.common.error;

/**
 * Stored state that the window engine cannot go on from. Its operator passes the message on in a
 * {@code NonRecoverableException}, which the engine cannot throw because Flink marks that class.
 */
public final class UnusableStateException extends RuntimeException {
    public UnusableStateException(String message) {
        super(message);
    }
}
