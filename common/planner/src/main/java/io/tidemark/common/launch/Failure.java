package io.tidemark.common.launch;

import io.tidemark.common.error.Causes;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.error.ScriptException;
import io.tidemark.common.script.Secrets;
import org.apache.flink.util.ExceptionUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A failure as a user sees it: one message without secrets, and an exit status.
 *
 * @param status 2 for a wrong script or call, and 1 for a job that failed or cannot start
 * @param explained whether the message is one of ours, which needs no details
 */
public record Failure(String message, int status, boolean explained) {
    private static final Logger LOG = LoggerFactory.getLogger(Failure.class);

    /** Logs a refusal in one line, and an unexplained failure with its stack trace. */
    public static Failure logged(Throwable thrown, Secrets secrets) {
        boolean mistake = Causes.find(thrown, ScriptException.class).isPresent();
        boolean explained =
                mistake || Causes.find(thrown, NonRecoverableException.class).isPresent();
        String message = Causes.describe(thrown);
        if (!explained) {
            LOG.error("Failed: {}", secrets.hideIn(ExceptionUtils.stringifyException(thrown)));
        } else if (!mistake) {
            LOG.warn("Refused: {}", secrets.hideInOurs(message));
        }
        return new Failure(
                explained ? secrets.hideInOurs(message) : secrets.hideIn(message),
                mistake ? 2 : 1,
                explained);
    }
}
