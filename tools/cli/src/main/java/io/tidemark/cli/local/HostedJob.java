package io.tidemark.cli.local;

import static java.util.Objects.requireNonNull;

import io.tidemark.cli.console.Terminal;
import io.tidemark.cli.status.JobFigures;
import io.tidemark.cli.status.JobReport;
import io.tidemark.common.error.Causes;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.state.Mending;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.api.common.time.Deadline;
import org.apache.flink.core.execution.SavepointFormatType;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One script of a run, with its folders. It posts the job's reports for {@code status}, and starts
 * the job again when {@code verify --repair} asks for that.
 */
final class HostedJob implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(HostedJob.class);
    private static final Duration POST_PERIOD = Duration.ofSeconds(1);

    private static final int FAILURES_TO_GIVE_UP = 3;

    private final Terminal terminal;
    private final Path scratch;
    private final @Nullable Mailbox mailbox;
    private volatile LocalJob job;
    private volatile boolean restarting;
    private Deadline nextPost = Deadline.now();

    /** The request whose job has yet to complete a checkpoint. */
    private @Nullable String unanswered;

    /** The caller holds the lock of the script's state. */
    HostedJob(LocalScript script, Path scratch, Terminal terminal) throws Exception {
        this.terminal = terminal;
        this.scratch = scratch;
        this.mailbox = script.state().map(state -> new Mailbox(state.folder())).orElse(null);
        RunningJobs.enter(script, scratch);
        if (mailbox != null) {
            // Whoever asked an earlier run no longer waits.
            var unused = mailbox.dropRequest();
        }
        post(JobReport.of(script.name(), JobStatus.INITIALIZING.name()));
        try {
            this.job = LocalJob.start(script, scratch, terminal);
        } catch (Exception e) {
            post(
                    JobReport.of(script.name(), "")
                            .as(JobReport.FAILED, null, causeOf(e), JobFigures.NONE));
            throw e;
        }
    }

    LocalJob job() {
        return job;
    }

    /** Reports, and now and then posts that. Only the monitor's thread calls it. */
    JobReport sample() {
        // In this order, since the old job has ended before the flag is cleared.
        boolean wasRestarting = restarting;
        JobReport report = job.report();
        if (wasRestarting || restarting) {
            report = report.with(JobStatus.RESTARTING.name(), report.figures().lasting());
        }
        if (nextPost.isOverdue()) {
            nextPost = Deadline.fromNow(POST_PERIOD);
            post(report);
        }
        return report;
    }

    private void post(JobReport report) {
        try {
            if (mailbox != null) {
                mailbox.post(new Mailbox.Status(System.currentTimeMillis(), report));
            }
        } catch (NonRecoverableException e) {
            // The job's own checkpoints fail too, and say so.
            LOG.warn("The status was not posted: {}", e.getMessage());
        }
    }

    /** As {@link LocalJob#stillRuns}. A mending that fails at its start is taken back. */
    boolean stillRuns() throws Exception {
        if (mailbox == null) {
            return job.stillRuns();
        } else if (unanswered == null) {
            boolean runs = job.stillRuns();
            Optional<Mailbox.Request> request = runs ? mailbox.takeRequest() : Optional.empty();
            if (request.isPresent()) {
                mend(request.get(), mailbox);
            }
            return runs;
        }
        try {
            boolean runs = job.stillRuns();
            if (job.report().checkpoint() != null) {
                mailbox.post(new Mailbox.Answer(unanswered, null));
                unanswered = null;
            } else if (job.failures() >= FAILURES_TO_GIVE_UP) {
                goOnAsBefore(
                        new NonRecoverableException(String.valueOf(job.report().failure())),
                        mailbox);
            }
            return runs;
        } catch (CompletionException failure) {
            goOnAsBefore(failure, mailbox);
            return true;
        }
    }

    private void mend(Mailbox.Request request, Mailbox box) throws Exception {
        LocalScript script = job.script();
        Mending mending = request.mending();
        LocalScript fresh;
        try {
            // All that can be asked of the servers is asked while the job still runs.
            fresh = demandFit(mending.dropsState() ? script.afresh() : script.again(), mending);
        } catch (RuntimeException e) {
            box.post(new Mailbox.Answer(request.id(), causeOf(e)));
            return;
        }
        terminal.progress(
                script.name() + ": starts again " + mending + ", as 'verify --repair' has asked");
        unanswered = request.id();
        restarting = true;
        job.stop(SavepointFormatType.NATIVE);
        job.close();
        try {
            if (mending.dropsState()) {
                script.state().orElseThrow().discard();
            }
            start(mending.dropsState() ? fresh : fresh.mending(mending));
        } catch (IOException | RuntimeException e) {
            goOnAsBefore(e, box);
        }
    }

    private static LocalScript demandFit(LocalScript script, Mending mending) {
        if (!script.plan().selections().isEmpty()) {
            throw new NonRecoverableException(
                    "it prints a SELECT. Stop it, and start it " + mending + ".");
        }
        script.plan().preflight(warning -> {});
        return script;
    }

    private void goOnAsBefore(Exception failure, Mailbox box) throws Exception {
        restarting = true;
        job.close();
        terminal.warn(
                job.script().name()
                        + " could not be repaired, and goes on as before: "
                        + causeOf(failure));
        box.post(new Mailbox.Answer(requireNonNull(unanswered), causeOf(failure)));
        unanswered = null;
        start(job.script().again().healed(terminal::warn));
    }

    private void start(LocalScript script) throws Exception {
        job = LocalJob.start(script, scratch, terminal);
        restarting = false;
    }

    private String causeOf(Exception failure) {
        return terminal.secrets().hideIn(Causes.describe(failure));
    }

    @Override
    public void close() throws Exception {
        JobReport last = job.report();
        post(last.hasEnded() ? last : last.with(JobReport.STOPPED, last.figures().lasting()));
        job.close();
    }
}
