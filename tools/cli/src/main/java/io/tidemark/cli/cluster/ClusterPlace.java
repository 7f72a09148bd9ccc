package io.tidemark.cli.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidemark.cli.console.Terminal;
import io.tidemark.cli.status.JobPlace;
import io.tidemark.cli.status.JobReport;
import io.tidemark.common.connector.Leftover;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.launch.Submission;
import io.tidemark.common.script.Secrets;
import io.tidemark.common.settings.Settings;
import io.tidemark.common.state.Healing;
import io.tidemark.common.state.Mending;
import io.tidemark.common.state.RepairFlag;
import java.io.FileNotFoundException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.time.Deadline;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.SavepointFormatType;

/** The jobs of {@code --cluster}. */
public final class ClusterPlace implements JobPlace {
    /**
     * A request for metrics gets the cached ones, and starts a refresh. This is the wait for it.
     */
    private static final Duration GATHERING = Duration.ofMillis(700);

    private static final Duration GATHERING_PERIOD = Duration.ofSeconds(5);

    /** A restore of large state is slow, and nobody has given a limit. */
    private static final Duration START_PATIENCE = Duration.ofHours(1);

    private static final Duration DISPOSAL_PATIENCE = Duration.ofMinutes(10);

    private final Cluster cluster;
    private volatile Deadline nextGathering = Deadline.now();

    public ClusterPlace(String url) {
        cluster = new Cluster(new FlinkRest(url));
    }

    /** The name that {@code submit} gives a script's job. */
    public static String nameOf(Path script, Map<String, String> definitions, Secrets secrets) {
        return new OutgoingScript(script, definitions, secrets).name();
    }

    @Override
    public List<String> names() {
        return cluster.ourJobs().stream().map(RemoteJob::name).toList();
    }

    @Override
    public JobReport report(String name) {
        RemoteJob job = cluster.named(name);
        if (nextGathering.isOverdue()) {
            cluster.rest().get("/jobmanager/metrics");
            Waiting.pause(GATHERING);
            nextGathering = Deadline.fromNow(GATHERING_PERIOD);
        }
        return job.report();
    }

    @Override
    public boolean runs(String name) {
        return cluster.runsOf(name).stream().anyMatch(run -> !run.hadEnded());
    }

    @Override
    public void mend(String name, Mending mending, Terminal terminal) {
        RemoteJob running = cluster.running(name);
        Submission old = running.submission();
        Map<String, String> definitions = Replacement.lastingDefinitionsOf(old);
        Configuration given = Configuration.fromMap(definitions);
        if (mending.dropsState()
                && (!given.get(Settings.PREFLIGHT)
                        || given.get(Settings.STALE_ROWS) == Settings.StaleRows.KEEP)) {
            throw new NonRecoverableException(Mending.SETTINGS_FORBID);
        }
        Healing healing = mending.toHealing();
        healing.resnapshots().forEach(table -> RepairFlag.RESNAPSHOT.addTo(definitions, table));
        healing.rebuilds().forEach(stream -> RepairFlag.REBUILD.addTo(definitions, stream));
        JobJars jars = new JobJars(cluster.rest());
        Submission flagged =
                new Submission(
                        old.file(),
                        old.text(),
                        definitions,
                        name,
                        jars.has(old.jar()) ? old.jar() : jars.provide(JobJars.bundled()));
        Replacement replacement =
                new Replacement(
                        new Launcher(cluster, terminal, START_PATIENCE),
                        running,
                        new Savepoints(running, null, SavepointFormatType.NATIVE, terminal),
                        job -> terminal.progress(name + ": runs again, as " + job.id()));
        replacement.check(flagged);
        replacement.by(flagged, !mending.dropsState());
    }

    /** The last checkpoint or savepoint of each run that the cluster remembers. */
    @Override
    public List<Leftover> stateOf(String name) {
        String place = "the cluster at " + cluster.rest();
        List<Leftover> all = new ArrayList<>();
        cluster.runsOf(name).stream()
                .flatMap(run -> run.finallySaved().stream())
                .map(RemoteJob.Saved::path)
                .filter(path -> path.contains(":/"))
                .forEach(
                        path ->
                                all.add(
                                        Leftover.removable(
                                                place,
                                                "saved state " + path,
                                                () -> dispose(path))));
        all.add(
                Leftover.kept(
                        place,
                        "older savepoints, and the folder of rejects",
                        "the cluster cannot delete them, so they are yours to delete"));
        return all;
    }

    private void dispose(String path) {
        JsonNode answer =
                cluster.rest()
                        .post("/savepoint-disposal", FlinkRest.body().put("savepoint-path", path));
        String status = "/savepoint-disposal/" + answer.path("request-id").asText();
        Waiting.until(
                DISPOSAL_PATIENCE,
                () -> cluster.rest().get(status).at("/status/id").asText().equals("COMPLETED"));
        String trace =
                cluster.rest().get(status).at("/operation/failure-cause/stack-trace").asText();
        // Flink has deleted a checkpoint that a later run has claimed, and so has an earlier call.
        if (!trace.isEmpty() && !trace.contains(FileNotFoundException.class.getName())) {
            throw new NonRecoverableException(
                    "the cluster could not delete %s: %s"
                            .formatted(path, RemoteFailure.of(trace).message()));
        }
    }
}
