package io.tidemark.common.error;

import org.apache.flink.runtime.throwable.ThrowableAnnotation;
import org.apache.flink.runtime.throwable.ThrowableType;

/**
 * Stops a job before it does harm. The message names the cause and the remedy. Flink does not
 * restart a job that fails with this, since the next attempt would meet the same cause.
 */
@ThrowableAnnotation(ThrowableType.NonRecoverableError)
public final class NonRecoverableException extends RuntimeException {
    public NonRecoverableException(String message) {
        super(message, null, false, false);
    }
}
