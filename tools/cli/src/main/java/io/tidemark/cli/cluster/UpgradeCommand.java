package io.tidemark.cli.cluster;

import io.tidemark.cli.console.Terminal;
import io.tidemark.cli.options.DefineOption;
import io.tidemark.cli.options.RepairOptions;
import io.tidemark.common.error.Causes;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.error.ScriptException;
import io.tidemark.common.launch.JobLabels;
import io.tidemark.common.launch.Submission;
import io.tidemark.common.settings.Settings;
import io.tidemark.common.state.RepairFlag;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.BooleanSupplier;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code tidemark upgrade}. */
@Command(
        name = "upgrade",
        description = {
            "Replaces a running job by its edited script, through a savepoint.",
            "If the new script reaches no checkpoint, the old one is started again."
        })
public final class UpgradeCommand implements Callable<Integer> {
    private final Terminal terminal;

    @Parameters(
            paramLabel = "SCRIPT",
            description = "The edited script, with the job's 'tidemark.name'.")
    private Path file = Path.of("");

    @Mixin private final DefineOption definitions = new DefineOption();
    @Mixin private final RepairOptions repairs = new RepairOptions();
    @Mixin private final ClusterOption address = new ClusterOption();
    @Mixin private final LaunchOptions options = new LaunchOptions();
    @Mixin private final SavepointOption savepoints = new SavepointOption();

    @Option(
            names = "--reset",
            description = "Drops the -D values that the job runs with. By default they are kept.")
    private boolean reset;

    public UpgradeCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() {
        OutgoingScript given = new OutgoingScript(file, definitions.values(), terminal.secrets());
        given.demandNoSecrets();
        Cluster cluster = address.connect();
        Launcher launcher = options.launcher(cluster, terminal);
        RemoteJob running = cluster.running(given.name());
        Submission old = submissionOf(running);
        OutgoingScript script = new OutgoingScript(file, definitionsOver(old), terminal.secrets());
        script.demandNoSecrets();
        Submission edited = options.prepare(script, cluster, terminal);
        cluster.demandSlots(
                edited.name(), launcher.checkAgainst(old, edited), running.parallelism());
        if (terminal.isStopping()) {
            return Terminal.INTERRUPTED;
        }

        String savepoint = savepoints.of(running, terminal).takeAndStop();
        terminal.progress(old.name() + ": stopped with savepoint " + savepoint);
        try {
            Optional<String> failure = start(launcher, edited, savepoint, terminal::isStopping);
            if (failure.isEmpty()) {
                return 0;
            }
            terminal.progress(old.name() + ": the new script failed, so the old one starts again");
            Submission again =
                    new JobJars(cluster.rest()).has(old.jar()) ? old : old.withJar(edited.jar());
            Optional<String> second = start(launcher, again, savepoint, () -> false);
            String outcome =
                    second.isEmpty()
                            ? "The old one runs again."
                            : "The old one failed too: " + second.get() + ". " + wayBack(savepoint);
            throw new NonRecoverableException(
                    "the new script of job '%s' failed: %s. %s"
                            .formatted(old.name(), failure.get(), outcome));
        } catch (FlinkRest.Unanswered e) {
            throw new NonRecoverableException(
                    Causes.describe(e) + " Then see 'tidemark status'. " + wayBack(savepoint));
        }
    }

    private static String wayBack(String savepoint) {
        return "A job that is down resumes by 'tidemark submit' with --from-savepoint " + savepoint;
    }

    private static Submission submissionOf(RemoteJob job) {
        Optional<String> json = job.label(JobLabels.SUBMISSION);
        if (json.isEmpty()) {
            throw new NonRecoverableException(
                    "job '%s' was not started by 'tidemark submit', so there is no script to go back to. Use 'tidemark stop', and then 'tidemark submit' with --from-savepoint."
                            .formatted(job.name()));
        }
        return Submission.fromJson(json.get());
    }

    private Map<String, String> definitionsOver(Submission old) {
        Map<String, String> all = new LinkedHashMap<>(reset ? Map.of() : old.definitions());
        // Repair flags and 'tidemark.restore.behind' apply to one restore only.
        all.keySet().removeIf(key -> RepairFlag.spelt(key).isPresent());
        all.remove(Settings.RESTORE_BEHIND.key());
        all.keySet().removeAll(definitions.values().keySet());
        all.forEach(
                (key, value) -> terminal.progress(old.name() + ": keeps -D " + key + "=" + value));
        all.putAll(definitions.values());
        return repairs.addedTo(all);
    }

    /**
     * Starts a job from a savepoint. Returns the cause if it reaches no checkpoint; it has then
     * committed nothing.
     */
    private Optional<String> start(
            Launcher launcher,
            Submission submission,
            String savepoint,
            BooleanSupplier interrupted) {
        RemoteJob job;
        try {
            job = launcher.launch(submission, List.of(), savepoint);
        } catch (NonRecoverableException | ScriptException e) {
            return Optional.of(Causes.describe(e).replaceFirst("\\.$", ""));
        }
        Optional<String> failure = launcher.awaitFirstCheckpoint(job, interrupted);
        if (failure.isEmpty()) {
            terminal.out().println(job.name() + ": " + job.state() + " as " + job.id());
            return failure;
        }
        // If a checkpoint completed while it was cancelled, the savepoint is behind the sinks.
        Optional<RemoteJob.Saved> saved = job.finallySaved();
        return saved.isEmpty()
                ? failure
                : start(launcher, submission, saved.get().path(), () -> false);
    }
}
