package io.tidemark.common.launch;

import io.tidemark.common.error.Causes;
import io.tidemark.common.error.ScriptException;
import io.tidemark.common.script.Secrets;

/**
 * A failure as a user sees it: one message without secrets, and an exit status.
 *
 * @param status 2 for a wrong script or call, and 1 for a job that failed or cannot start
 */
public record Failure(String message, int status) {
    public static Failure of(Throwable thrown, Secrets secrets) {
        return new Failure(
                secrets.hideIn(Causes.describe(thrown)),
                Causes.find(thrown, ScriptException.class).isPresent() ? 2 : 1);
    }
}
