package io.tidemark.common.runtime;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.apache.flink.api.common.JobID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Warnings that a running job has for its user. They go to the log, and to the command that started
 * the job if that runs in the same process.
 */
public final class JobWarnings {
    private static final Logger LOG = LoggerFactory.getLogger(JobWarnings.class);
    private static final Map<JobID, Consumer<String>> LISTENERS = new ConcurrentHashMap<>();

    private JobWarnings() {}

    public static void raise(JobID job, String warning) {
        LOG.warn(warning);
        LISTENERS.getOrDefault(job, unheard -> {}).accept(warning);
    }

    /** The listener is called from the job's task threads. */
    public static void listen(JobID job, Consumer<String> listener) {
        LISTENERS.put(job, listener);
    }

    public static void stopListening(JobID job) {
        LISTENERS.remove(job);
    }
}
