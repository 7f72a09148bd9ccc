package io.tidemark.cli.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tidemark.cli.console.Terminal;
import io.tidemark.cli.status.Activities;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.launch.JobLabels;
import io.tidemark.common.launch.Submission;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Starts scripts as jobs on a cluster, and waits until they work.
 *
 * @param timeout how long after it is due a job's first checkpoint may take
 */
record Launcher(Cluster cluster, Terminal terminal, Duration timeout) {
    private static final Logger LOG = LoggerFactory.getLogger(Launcher.class);

    /** One failure may be a machine's. Three in a row are the job's own. */
    private static final int FAILURES_TO_GIVE_UP = 3;

    /**
     * Has the cluster plan the script and check its servers and the savepoint. Returns the slots
     * that it needs.
     */
    int check(Submission submission, List<Submission> siblings, @Nullable String savepoint) {
        return slotsOf(submission, request(submission, siblings, savepoint));
    }

    /**
     * Like {@link #check}, and throws if the edited script cannot take over the running one's
     * state.
     */
    int checkAgainst(Submission running, Submission edited) {
        ObjectNode request = request(edited, List.of(), null);
        request.withArrayProperty("programArgsList").add(running.toJson());
        return slotsOf(edited, request);
    }

    private int slotsOf(Submission submission, JsonNode request) {
        return cluster.rest()
                .post("/jars/" + submission.jar() + "/plan", request)
                .at("/plan/nodes")
                .valueStream()
                .mapToInt(node -> node.path("parallelism").asInt())
                .max()
                .orElse(1);
    }

    RemoteJob launch(Submission submission, List<Submission> siblings, @Nullable String savepoint) {
        String route = "/jars/" + submission.jar() + "/run";
        JsonNode answer = cluster.rest().post(route, request(submission, siblings, savepoint));
        RemoteJob job = cluster.job(answer.path("jobid").asText());
        // Flink lets two jobs share a name. If two were submitted at once, cancel the later one.
        for (RemoteJob other : cluster.runsOf(submission.name())) {
            if (!other.hadEnded() && other.started().isBefore(job.started())) {
                job.cancel();
                throw alreadyRuns(other);
            }
        }
        LOG.info(
                "Submitted job '{}' as {}, {}",
                submission.name(),
                job.id(),
                savepoint == null ? "without saved state" : "from " + savepoint);
        return job;
    }

    static NonRecoverableException alreadyRuns(RemoteJob job) {
        return new NonRecoverableException(
                "job '%s' already runs, as %s. Use 'tidemark upgrade' to change it, or give the script another 'tidemark.name'."
                        .formatted(job.name(), job.id()));
    }

    private ObjectNode request(
            Submission submission, List<Submission> siblings, @Nullable String savepoint) {
        ObjectNode request = FlinkRest.body();
        ArrayNode arguments =
                request.putArray("programArgsList").add(Submission.OPTION).add(submission.toJson());
        if (siblings.size() > 1) {
            arguments.add(Submission.SIBLINGS);
            siblings.forEach(sibling -> arguments.add(sibling.toJson()));
        }
        ObjectNode settings = request.putObject("flinkConfiguration");
        // Without this, Flink's /jars routes use parallelism 1 and not the cluster's default.
        String parallelism = CoreOptions.DEFAULT_PARALLELISM.key();
        cluster.setting(parallelism).ifPresent(value -> settings.put(parallelism, value));
        if (savepoint != null) {
            settings.put(StateRecoveryOptions.SAVEPOINT_PATH.key(), savepoint);
        }
        return request;
    }

    /**
     * Waits for a job's first checkpoint. If that does not come, cancels the job and gives the
     * cause.
     */
    Optional<String> awaitFirstCheckpoint(RemoteJob job, BooleanSupplier interrupted) {
        Activities activities = new Activities();
        BooleanSupplier decided =
                () -> {
                    showProgress(job, activities);
                    return job.lastSaved().isPresent()
                            || job.hasEnded()
                            || job.failures().size() >= FAILURES_TO_GIVE_UP
                            || interrupted.getAsBoolean();
                };
        Waiting.until(timeout, () -> job.state().equals("RUNNING") || decided.getAsBoolean());
        Waiting.until(
                job.state().equals("RUNNING") ? timeout.plus(job.checkpointInterval()) : timeout,
                decided);
        terminal.showUnderWay(List.of());
        job.label(JobLabels.WARNINGS).orElse("").lines().forEach(terminal::warn);
        String state = job.state();
        if (state.equals("FINISHED") || job.lastSaved().isPresent()) {
            return Optional.empty();
        }
        List<String> failures = job.failures();
        job.cancel();
        if (!failures.isEmpty()) {
            return Optional.of(failures.get(0).replaceFirst("\\.$", ""));
        }
        return Optional.of(
                interrupted.getAsBoolean() || state.startsWith("CANCEL")
                        ? "it was cancelled"
                        : "it completed no checkpoint in time. Raise --timeout if its state is"
                                + " large");
    }

    private void showProgress(RemoteJob job, Activities activities) {
        String state = job.state();
        List<String> busy =
                state.equals("RUNNING")
                        ? activities.all(job.name(), job.figures(), System.currentTimeMillis())
                        : List.of();
        terminal.showUnderWay(
                busy.isEmpty()
                        ? List.of(job.name() + ": " + state + ", with no checkpoint yet")
                        : busy);
    }
}
