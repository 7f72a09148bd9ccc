package io.tidemark.common.error;

/** A wrong script or call. The message names the place, the cause and the remedy. */
public class ScriptException extends RuntimeException {
    public ScriptException(String message) {
        super(message, null, false, false);
    }
}
