package io.tidemark.common.runtime;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Closes what talks to a server. If a task's close throws, Flink ends the whole TaskManager, with
 * all its other jobs. Nothing is lost by going on, since all that counts is in a checkpoint.
 */
public final class QuietClose {
    private static final Logger LOG = LoggerFactory.getLogger(QuietClose.class);

    private QuietClose() {}

    public static void of(AutoCloseable resource) {
        try {
            resource.close();
        } catch (Exception e) {
            LOG.warn("A connection did not close cleanly.", e);
        }
    }
}
