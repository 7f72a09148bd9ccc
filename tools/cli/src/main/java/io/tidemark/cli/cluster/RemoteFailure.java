package io.tidemark.cli.cluster;

import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.error.ScriptException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The one line of a cluster's stack trace that a user can act on, chosen as by {@link Causes}.
 *
 * @param mistake whether the script is wrong
 */
record RemoteFailure(String message, boolean mistake) {
    private static final Pattern LINK =
            Pattern.compile("(?m)^(?:Caused by: )?((?:[\\w$]+\\.)+[A-Z][\\w$]*): (.+)$");

    /** Flink puts the class of a cause in front of its message, at times several. */
    private static final Pattern CLASSES = Pattern.compile("^((\\w+\\.)+[A-Z][\\w$]*: )+");

    static RemoteFailure of(String trace) {
        String message = trace.strip().lines().findFirst().orElse("no reason was given");
        for (Matcher link = LINK.matcher(trace); link.find(); ) {
            message = CLASSES.matcher(link.group(2)).replaceFirst("");
            String classes = link.group().substring(0, link.group().length() - message.length());
            if (classes.contains(ScriptException.class.getName())) {
                return new RemoteFailure(message, true);
            } else if (classes.contains(NonRecoverableException.class.getName())
                    || classes.contains("SQLException")) {
                break;
            }
        }
        return new RemoteFailure(message.strip(), false);
    }

    RuntimeException toThrow() {
        return mistake ? new ScriptException(message) : new NonRecoverableException(message);
    }
}
