package io.tidemark.cli.local;

import io.tidemark.cli.console.LogFile;
import io.tidemark.cli.console.Terminal;
import io.tidemark.cli.console.TextWidth;
import io.tidemark.cli.status.JobFigures;
import io.tidemark.cli.status.JobReport;
import io.tidemark.common.compatibility.Savepoint;
import io.tidemark.common.compatibility.StateCompatibility;
import io.tidemark.common.connector.Endpoint;
import io.tidemark.common.error.Causes;
import io.tidemark.common.files.LineFileSink;
import io.tidemark.common.launch.JobLabels;
import io.tidemark.common.metrics.StreamStatistics;
import io.tidemark.common.rejects.Rejects;
import io.tidemark.common.runtime.JobWarnings;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.StreamSupport;
import org.apache.commons.io.FileUtils;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.api.common.time.Deadline;
import org.apache.flink.core.execution.CheckpointType;
import org.apache.flink.core.execution.RecoveryClaimMode;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.client.JobExecutionException;
import org.apache.flink.runtime.execution.ExecutionState;
import org.apache.flink.runtime.executiongraph.AccessExecutionGraph;
import org.apache.flink.runtime.executiongraph.ErrorInfo;
import org.apache.flink.runtime.jobgraph.SavepointRestoreSettings;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.util.SerializedThrowable;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One script's job, on a cluster of its own. */
final class LocalJob implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(LocalJob.class);
    private static final Duration STOP_PATIENCE = Duration.ofMinutes(2);
    private static final Duration START_PATIENCE = Duration.ofSeconds(10);
    private static final Duration LOOK_PERIOD = Duration.ofSeconds(15);

    /** Shorter than the first pause before a restart. */
    private static final Duration STATUS_PERIOD = Duration.ofMillis(700);

    private static final Duration POLL = Duration.ofMillis(50);
    private static final Set<JobStatus> GOING_ON = Set.of(JobStatus.RESTARTING, JobStatus.RUNNING);
    private static final Set<ExecutionState> STARTING =
            EnumSet.of(
                    ExecutionState.CREATED,
                    ExecutionState.SCHEDULED,
                    ExecutionState.DEPLOYING,
                    ExecutionState.INITIALIZING);

    private final LocalScript script;
    private final Terminal terminal;
    private final MiniCluster cluster;
    private final JobID id;
    private final SavedState savepoints;
    private final CompletableFuture<JobResult> result;
    private final Optional<CheckpointClock> checkpoints;
    private final LocalMetrics metrics;
    private final JobReport outline;
    private volatile @Nullable String lastFailure;
    private volatile JobReport.@Nullable Checkpoint lastSavepoint;
    private volatile boolean stopping;
    private JobFigures lastFigures = JobFigures.NONE;
    private long lastFailureMs;
    private int failures;
    private @Nullable Path restoredSavepoint;
    private Deadline nextStatus = Deadline.now();
    private Deadline nextLook = Deadline.fromNow(LOOK_PERIOD);

    private LocalJob(
            LocalScript script,
            Terminal terminal,
            MiniCluster cluster,
            StreamGraph graph,
            LocalMetrics metrics,
            SavedState savepoints,
            Optional<CheckpointClock> checkpoints) {
        this.id = graph.getJobID();
        this.metrics = metrics;
        this.outline = outlineOf(script, graph);
        this.checkpoints = checkpoints;
        checkpoints.ifPresent(
                clock ->
                        clock.start(
                                () -> cluster.triggerCheckpoint(id, CheckpointType.CONFIGURED)));
        this.script = script;
        this.terminal = terminal;
        this.cluster = cluster;

        this.savepoints = savepoints;
        this.result = cluster.requestJobResult(id).thenApply(this::logEnd);
    }

    private static JobReport outlineOf(LocalScript script, StreamGraph graph) {
        List<Endpoint> endpoints = script.plan().endpoints();
        return new JobReport(
                script.name(),
                graph.getJobID().toString(),
                "",
                EmbeddedCluster.slotsOf(graph),
                null,
                null,
                JobReport.Link.allIn(JobLabels.listOf(endpoints, Endpoint.Access.READ)),
                JobReport.Link.allIn(JobLabels.listOf(endpoints, Endpoint.Access.WRITE)),
                script.plan()
                        .rejectsFolder()
                        .map(folder -> LineFileSink.absolute(folder).toString())
                        .orElse(null),
                JobFigures.NONE);
    }

    LocalScript script() {
        return script;
    }

    /** Any thread may ask. */
    synchronized JobReport report() {
        JobResult ended = result.isCompletedExceptionally() ? null : result.getNow(null);
        String state;
        if (result.isDone()) {
            state =
                    ended != null && ended.getSerializedThrowable().isPresent()
                            ? JobReport.FAILED
                            : stopping ? JobReport.STOPPED : JobReport.FINISHED;
            lastFigures = lastFigures.lasting();
            if (ended != null) {
                ended.getSerializedThrowable()
                        .ifPresent(
                                cause ->
                                        lastFailure =
                                                terminal.secrets().hideIn(Causes.describe(cause)));
            }
        } else {
            state =
                    cluster.getJobStatus(id)
                            .exceptionally(closed -> JobStatus.SUSPENDED)
                            .join()
                            .name();
            // The metrics go with the tasks, a moment before the job ends.
            JobFigures figures = metrics.figures();
            lastFigures =
                    stopping || figures.equals(JobFigures.NONE) ? lastFigures.lasting() : figures;
        }
        return outline.as(
                state,
                lastSavepoint != null ? lastSavepoint : metrics.lastCheckpoint(),
                lastFailure,
                lastFigures);
    }

    /** How often it has been seen to fail, and restart. */
    int failures() {
        return failures;
    }

    /** Keeps checkpoints coming while nothing else happens. */
    void hurry() {
        checkpoints.ifPresent(CheckpointClock::hurry);
    }

    private JobResult logEnd(JobResult ended) {
        LOG.info("Job '{}' has ended: {}", script.name(), ended.getApplicationStatus());
        return ended;
    }

    static LocalJob start(LocalScript script, Path scratch, Terminal terminal) throws Exception {
        StreamGraph graph = script.toGraph(scratch);
        Optional<Path> saved =
                script.state().isPresent() ? script.state().get().newest() : Optional.empty();
        SavedState savepoints = script.state().orElse(new SavedState(scratch));
        Path restoredSavepoint = saved.filter(savepoints::isSavepoint).orElse(null);
        if (saved.isPresent()) {
            terminal.progress(script.name() + ": resuming from " + saved.get());
            String address = "file://" + saved.get();
            Savepoint savepoint = new Savepoint(address);
            var operators = savepoint.operators();
            savepoint.demandBackend(script.configuration());
            StateCompatibility compatibility =
                    new StateCompatibility(
                            operators, graph, script.name(), script.plan().repairs());
            compatibility.demandFit();
            compatibility.changes().forEach(change -> terminal.warn(script.name() + ": " + change));
            // Flink deletes a claimed checkpoint once it has a newer one. A claimed savepoint's
            // files would enter the next checkpoints under relative names, by which no restore
            // finds them.
            graph.setSavepointRestoreSettings(
                    SavepointRestoreSettings.forPath(
                            address,
                            compatibility.leavesState(),
                            restoredSavepoint == null
                                    ? RecoveryClaimMode.CLAIM
                                    : RecoveryClaimMode.NO_CLAIM));
        }
        LOG.info(
                "Starting job '{}' as {}, {}",
                script.name(),
                graph.getJobID(),
                saved.map(path -> "from " + path).orElse("without saved state"));
        LocalMetrics metrics = new LocalMetrics(graph.getJobID());
        MiniCluster cluster =
                EmbeddedCluster.startFor(graph, metrics.addTo(script.configuration()), scratch);
        JobWarnings.listen(
                graph.getJobID(),
                warning -> terminal.warn(script.name() + ": " + warning),
                news -> terminal.progress(script.name() + ": " + TextWidth.printable(news)));
        Optional<CheckpointClock> checkpoints = CheckpointClock.takeOver(graph, script);
        try {
            cluster.submitJob(graph).get();

            LocalJob job =
                    new LocalJob(
                            script, terminal, cluster, graph, metrics, savepoints, checkpoints);
            job.restoredSavepoint = restoredSavepoint;
            return job;
        } catch (Exception e) {
            checkpoints.ifPresent(CheckpointClock::close);
            JobWarnings.stopListening(graph.getJobID());
            metrics.close();
            cluster.close();
            throw e;
        }
    }

    /** Whether it still runs. Throws what it failed with, and warns of failures that it retries. */
    boolean stillRuns() throws InterruptedException, ExecutionException {
        if (restoredSavepoint != null && (metrics.lastCheckpoint() != null || hasFinished())) {
            dropRestoredSavepoint();
        }
        if (result.isDone()) {
            Optional<SerializedThrowable> failure = result.get().getSerializedThrowable();
            if (failure.isPresent()) {
                throw new CompletionException(failure.get());
            }
            return false;
        }
        if (nextStatus.hasTimeLeft()) {
            return true;
        }
        nextStatus = Deadline.fromNow(STATUS_PERIOD);
        // A restart may be over between two calls, so now and then look for its traces too.
        if (cluster.getJobStatus(id).get() == JobStatus.RESTARTING || nextLook.isOverdue()) {
            nextLook = Deadline.fromNow(LOOK_PERIOD);
            Optional<ErrorInfo> failure = retriedFailure();
            if (failure.isPresent()) {
                demandTaskManager();
                warnOnce(failure.get());
            }
        }
        return true;
    }

    private boolean hasFinished() {
        return result.isDone() && !result.isCompletedExceptionally() && result.join().isSuccess();
    }

    /**
     * Once newer state is complete. Its metadata goes first, so that no part passes for the whole.
     */
    private void dropRestoredSavepoint() {
        if (restoredSavepoint != null) {
            FileUtils.deleteQuietly(restoredSavepoint.resolve(SavedState.METADATA).toFile());
            FileUtils.deleteQuietly(restoredSavepoint.toFile());
            restoredSavepoint = null;
        }
    }

    private Optional<ErrorInfo> retriedFailure() throws InterruptedException, ExecutionException {
        AccessExecutionGraph graph = cluster.getExecutionGraph(id).get();
        return Optional.ofNullable(graph.getFailureInfo())
                .filter(failure -> GOING_ON.contains(graph.getState()));
    }

    private void warnOnce(ErrorInfo failure) {
        if (failure.getTimestamp() > lastFailureMs) {
            lastFailureMs = failure.getTimestamp();
            String cause = terminal.secrets().hideIn(Causes.describe(failure.getException()));
            lastFailure = cause;
            failures++;
            String message =
                    script.name() + " failed, and restarts from its last checkpoint: " + cause;
            LOG.warn(message);
            terminal.warn(message + " (details: " + LogFile.keep() + ")");
        }
    }

    /** A fatal error ends the only TaskManager, and the job would then restart for ever. */
    private void demandTaskManager() throws InterruptedException, ExecutionException {
        if (cluster.requestClusterOverview().get().getNumTaskManagersConnected() == 0) {
            throw new IllegalStateException(
                    "job '%s' has lost its embedded TaskManager to a fatal error. Run it again."
                            .formatted(script.name()));
        }
    }

    /** Stops the job with a savepoint. That commits what it has read, and closes no window. */
    void stop(SavepointFormatType format) throws InterruptedException {
        if (result.isDone()) {
            return;
        }
        stopping = true;
        try {
            retriedFailure().ifPresent(this::warnOnce);
            awaitTasks();
            String folder = savepoints.savepoints();
            String savepoint =
                    cluster.stopWithSavepoint(id, folder, false, format)
                            .get(STOP_PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
            result.get(STOP_PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
            dropRestoredSavepoint();
            JobReport.Checkpoint last = metrics.lastCheckpoint();
            lastSavepoint =
                    new JobReport.Checkpoint(
                            last == null ? 1 : last.id() + (last.path().equals(savepoint) ? 0 : 1),
                            System.currentTimeMillis(),
                            savepoint);
            if (script.isResumable()) {
                LOG.info("Job '{}' stopped with savepoint {}", script.name(), savepoint);
                terminal.progress(script.name() + ": stopped with savepoint " + savepoint);
            }
        } catch (ExecutionException | TimeoutException e) {
            if (script.isResumable()) {
                String message =
                        script.name()
                                + " took no savepoint, and will resume from its last checkpoint: "
                                + Causes.describe(e);
                LOG.warn(terminal.secrets().hideIn(message));
                terminal.warn(message);
            }
        }
    }

    /** Flink refuses a savepoint while any task starts, though others may have printed rows. */
    private void awaitTasks() throws InterruptedException, ExecutionException {
        Deadline deadline = Deadline.fromNow(START_PATIENCE);
        if (script.isResumable() && isStarting()) {
            terminal.progress(script.name() + ": waiting for its tasks to start, for a savepoint");
        }
        while (deadline.hasTimeLeft() && isStarting()) {
            Thread.sleep(POLL.toMillis());
        }
    }

    /** Not after a failure: a job that restarts again and again should stop at once. */
    private boolean isStarting() throws InterruptedException, ExecutionException {
        AccessExecutionGraph graph = cluster.getExecutionGraph(id).get();
        return graph.getFailureInfo() == null
                && (graph.getState() == JobStatus.INITIALIZING
                        || StreamSupport.stream(
                                        graph.getAllExecutionVertices().spliterator(), false)
                                .anyMatch(task -> STARTING.contains(task.getExecutionState())));
    }

    /**
     * Prints each stream's counts and the number of rejects, unless the job failed or still runs.
     */
    void summarize() {
        StreamStatistics.among(accumulators().values())
                .forEach(figures -> terminal.progress(StreamSummary.of(script.name(), figures)));
        warnOf(count(Rejects.COUNT), script.plan().rejectsDestination());
        warnOf(count(Rejects.COUNT_IN_DATABASES), "the table tidemark_rejects");
    }

    private void warnOf(long rejects, String place) {
        if (rejects > 0) {
            terminal.warn(
                    "%s rejected %s%s. See %s"
                            .formatted(
                                    script.name(),
                                    rejects,
                                    rejects == 1 ? " record" : " records",
                                    place));
        }
    }

    long count(String accumulator) {
        return accumulators().get(accumulator) instanceof Long count ? count : 0;
    }

    /** Empty until the job has ended without a failure. */
    private Map<String, Object> accumulators() {
        JobResult ended = result.isCompletedExceptionally() ? null : result.getNow(null);
        try {
            return ended == null || !ended.isSuccess()
                    ? Map.of()
                    : ended.toJobExecutionResult(getClass().getClassLoader())
                            .getAllAccumulatorResults();
        } catch (JobExecutionException | IOException | ClassNotFoundException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void close() throws Exception {
        checkpoints.ifPresent(CheckpointClock::close);
        JobWarnings.stopListening(id);
        metrics.close();
        cluster.close();
    }
}
