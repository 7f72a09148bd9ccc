package io.tidemark.common.runtime;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.apache.flink.api.common.JobID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What a running job has to tell its user. It goes to the log, and to the command that started the
 * job if that runs in the same process.
 */
public final class JobWarnings {
    private static final Logger LOG = LoggerFactory.getLogger(JobWarnings.class);
    private static final Listener UNHEARD = new Listener(warning -> {}, news -> {});
    private static final Map<JobID, Listener> LISTENERS = new ConcurrentHashMap<>();

    private record Listener(Consumer<String> warnings, Consumer<String> news) {}

    private JobWarnings() {}

    public static void raise(JobID job, String warning) {
        raise(job, warning, warning);
    }

    /** For a warning that quotes a row, which a cluster's log should not hold. */
    public static void raise(JobID job, String warning, String logged) {
        LOG.warn(logged);
        LISTENERS.getOrDefault(job, UNHEARD).warnings.accept(warning);
    }

    /** For what is as it should be, and has been logged. */
    public static void tell(JobID job, String news) {
        LISTENERS.getOrDefault(job, UNHEARD).news.accept(news);
    }

    /** The listeners are called from the job's task threads. */
    public static void listen(JobID job, Consumer<String> warnings, Consumer<String> news) {
        LISTENERS.put(job, new Listener(warnings, news));
    }

    public static void stopListening(JobID job) {
        LISTENERS.remove(job);
    }
}
