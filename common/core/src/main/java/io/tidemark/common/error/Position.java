package io.tidemark.common.error;

import java.io.Serializable;

/** A place in a script as the user wrote it. Lines and columns count from 1. */
public record Position(String file, int line, int column) implements Serializable {
    /** A mistake in the script at this place. */
    public ScriptException error(String message) {
        return new ScriptException(this + ": " + message);
    }

    @Override
    public String toString() {
        return file + ":" + line + ":" + column;
    }
}
