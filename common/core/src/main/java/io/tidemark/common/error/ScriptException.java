package io.tidemark.common.error;

/** A wrong script or call. The message names the place, the cause and the remedy. */
public final class ScriptException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public ScriptException(String message) {
        super(message, null, false, false);
    }
}
