package io.tidemark.cli.local;

import io.tidemark.cli.console.LogFile;
import io.tidemark.cli.console.Terminal;
import io.tidemark.cli.status.JobReport;
import io.tidemark.common.error.ScriptException;
import io.tidemark.common.files.OwnerOnly;
import io.tidemark.common.rejects.Rejects;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.util.IOUtils;

/** The jobs of one command. They start together, and stop together if one fails. */
public final class LocalJobs implements AutoCloseable {
    private final List<HostedJob> jobs = new ArrayList<>();
    private final Deque<AutoCloseable> resources = new ArrayDeque<>();

    private final RunMonitor monitor;

    private LocalJobs(RunMonitor monitor) {
        this.monitor = monitor;
    }

    /** Runs the preflight checks of all scripts before it starts any. */
    public static LocalJobs start(List<LocalScript> scripts, Terminal terminal) throws Exception {
        return launch(prepare(scripts, terminal), terminal);
    }

    /** Checks the scripts' servers, and gives the plans to {@link #launch}. */
    public static List<LocalScript> prepare(List<LocalScript> scripts, Terminal terminal)
            throws IOException {
        Set<String> names = new HashSet<>();
        for (LocalScript script : scripts) {
            if (!names.add(script.name())) {
                throw new ScriptException(
                        "two scripts are both called '"
                                + script.name()
                                + "'. Give each its own SET 'tidemark.name'.");
            }
            script.plan().warnings().forEach(terminal::warn);
            script.plan().preflight(terminal::warn);
        }
        List<LocalScript> healed = new ArrayList<>();
        for (LocalScript script : scripts) {
            healed.add(script.healed(terminal::warn));
        }
        return healed;
    }

    public static LocalJobs launch(List<LocalScript> scripts, Terminal terminal) throws Exception {
        LocalJobs started = new LocalJobs(new RunMonitor(scripts.size(), terminal));

        try {
            for (LocalScript script : scripts) {
                if (script.state().isPresent()) {
                    Path folder = script.state().get().folder();
                    OwnerOnly.folder(started.own(WorkFolder.locked(folder)).path());
                    LogFile.continueIn(folder);
                }
                Path scratch = started.own(WorkFolder.temporary()).path();
                HostedJob job = started.own(new HostedJob(script, scratch, terminal));
                started.jobs.add(job);
                started.monitor.add(job);
            }
            return started;
        } catch (Exception e) {
            started.close();
            throw e;
        }
    }

    private <T extends AutoCloseable> T own(T resource) {
        resources.push(resource);
        return resource;
    }

    /** Whether any job still runs. If one has failed, stops the others and throws its failure. */
    public boolean stillRun() throws Exception {
        boolean any = false;
        try {
            for (HostedJob job : jobs) {
                any |= job.stillRuns();
            }
        } catch (RuntimeException failure) {
            stop();
            throw failure;
        }
        return any;
    }

    /** What {@code status} would say of them. */
    public List<JobReport> reports() {
        return jobs.stream().map(job -> job.job().report()).toList();
    }

    public long rejects() {
        return jobs.stream().mapToLong(job -> job.job().count(Rejects.COUNT)).sum();
    }

    /** Prints the streams' figures, and warns of rejects. */
    public void summarize() throws InterruptedException {
        monitor.close();
        jobs.forEach(job -> job.job().summarize());
    }

    public void stop() throws InterruptedException {
        stop(SavepointFormatType.NATIVE);
    }

    public void stop(SavepointFormatType format) throws InterruptedException {
        for (HostedJob job : jobs) {
            job.job().stop(format);
        }
    }

    @Override
    public void close() throws Exception {
        resources.push(monitor);
        IOUtils.closeAll(resources);
    }
}
