package io.tidemark.cli.topics;

import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.error.ScriptException;
import java.util.Locale;

/** Why a subscription cannot start or go on. The message names the cause and the remedy. */
public final class SubscriptionException extends RuntimeException {
    /** The codes of the WebSocket protocol. Only {@code UNAVAILABLE} may pass by itself. */
    public enum Code {
        BAD_REQUEST,
        UNKNOWN_TOPIC,
        POSITION_LOST,
        REFUSED,
        UNAVAILABLE;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
    }

    private final Code code;

    public SubscriptionException(Code code, String message) {
        super(message, null, false, false);
        this.code = code;
    }

    public Code code() {
        return code;
    }

    /** The same as a command reports it, with the exit status that fits. */
    public RuntimeException forTerminal() {
        String message = String.valueOf(getMessage());
        return code == Code.BAD_REQUEST || code == Code.UNKNOWN_TOPIC
                ? new ScriptException(message)
                : new NonRecoverableException(message);
    }
}
