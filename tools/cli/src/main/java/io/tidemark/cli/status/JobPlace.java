package io.tidemark.cli.status;

import io.tidemark.cli.console.Terminal;
import io.tidemark.common.connector.Leftover;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.state.Mending;
import java.util.List;

/**
 * Where jobs run: under a folder of {@code --state}, or on a cluster. Each method throws {@code
 * NonRecoverableException} if it cannot be reached.
 */
public interface JobPlace {
    /** The jobs that it runs or remembers. */
    List<String> names();

    /** Refuses a name that it does not know. */
    JobReport report(String name);

    /** Whether the job runs, or may. It is quicker than a report. */
    boolean runs(String name);

    /**
     * Has a job that runs start again, and returns once that has completed a checkpoint. If it
     * cannot, it goes on as before, and this throws.
     */
    void mend(String name, Mending mending, Terminal terminal) throws InterruptedException;

    /** The saved state of a job that does not run. */
    List<Leftover> stateOf(String name);

    default JobReport running(String name) {
        JobReport job = report(name);
        if (job.hasEnded() || job.state().equals(JobReport.UNREACHABLE)) {
            throw new NonRecoverableException(
                    "job '%s' does not run: it is %s. %s"
                            .formatted(
                                    name,
                                    job.state(),
                                    job.hasEnded()
                                            ? "Start it first."
                                            : "Its process is there, but has stopped to report."));
        }
        return job;
    }
}
