package io.tidemark.common.runtime;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.api.common.JobID;

/**
 * Tells whoever runs a job in this process that its operators have sent something that the next
 * checkpoint should commit.
 */
public final class JobActivity implements AutoCloseable {
    private static final Map<JobID, JobActivity> WATCHED = new ConcurrentHashMap<>();

    private final JobID job;
    private volatile boolean noted;

    private JobActivity(JobID job) {
        this.job = job;
    }

    /** Call it before the job starts. */
    public static JobActivity watch(JobID job) {
        return WATCHED.computeIfAbsent(job, JobActivity::new);
    }

    /** Nobody hears of that of a job on a cluster. */
    static JobActivity of(JobID job) {
        return WATCHED.getOrDefault(job, new JobActivity(job));
    }

    void note() {
        if (!noted) {
            noted = true;
        }
    }

    /** Whether there has been any since the last call. */
    public boolean take() {
        boolean was = noted;
        if (was) {
            noted = false;
        }
        return was;
    }

    @Override
    public void close() {
        WATCHED.remove(job);
    }
}
