package io.tidemark.cli.cluster;

import io.tidemark.cli.console.Terminal;
import io.tidemark.cli.options.RepairOptions;
import io.tidemark.cli.options.ScriptArguments;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.error.ScriptException;
import io.tidemark.common.launch.Submission;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code tidemark submit}. */
@Command(
        name = "submit",
        description = {
            "Starts each script as a job on a Flink cluster, and waits for its first checkpoint.",
            "The cluster fills in the variables that no -D gives."
        })
public final class SubmitCommand implements Callable<Integer> {
    private record Checked(Submission submission, int slots) {}

    private final Terminal terminal;
    @Mixin private final ScriptArguments scripts = new ScriptArguments();
    @Mixin private final RepairOptions repairs = new RepairOptions();
    @Mixin private final ClusterOption address = new ClusterOption();
    @Mixin private final LaunchOptions options = new LaunchOptions();

    @Option(
            names = "--from-savepoint",
            paramLabel = "PATH",
            description = "Resumes from this savepoint or checkpoint, as the cluster sees it.")
    private @Nullable String savepoint;

    @Option(
            names = "--fresh",
            description = "Starts without state, although the job has run here before.")
    private boolean fresh;

    public SubmitCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() {
        List<OutgoingScript> outgoing = read();
        Cluster cluster = address.connect();
        Launcher launcher = options.launcher(cluster, terminal);
        List<Submission> all = new ArrayList<>();
        for (OutgoingScript script : outgoing) {
            demandNoEarlierRun(cluster, script.name());
            terminal.showUnderWay(List.of(script.name() + ": sending the job's jar"));
            all.add(options.prepare(script, cluster, terminal));
        }
        List<Checked> checked = new ArrayList<>();
        for (Submission submission : all) {
            terminal.showUnderWay(
                    List.of(submission.name() + ": the cluster checks the script and its servers"));
            Integer slots =
                    terminal.awaitTopics(() -> launcher.check(submission, all, savepoint))
                            .orElse(null);
            if (slots == null) {
                return Terminal.INTERRUPTED;
            }
            cluster.demandSlots(
                    submission.name(), slots, -checked.stream().mapToInt(Checked::slots).sum());
            checked.add(new Checked(submission, slots));
        }
        List<RemoteJob> jobs = new ArrayList<>();
        for (Checked next : checked) {
            if (terminal.isStopping()) {
                return Terminal.INTERRUPTED;
            }
            jobs.add(launcher.launch(next.submission(), all, savepoint));
            terminal.progress(
                    next.submission().name() + ": submitted, and waiting for its first checkpoint");
        }
        return jobs.stream().mapToInt(job -> report(job, launcher)).max().orElseThrow();
    }

    private List<OutgoingScript> read() {
        if (savepoint != null && (fresh || scripts.files().size() > 1)) {
            throw new ScriptException(
                    "--from-savepoint resumes one job. Name one script, and leave out --fresh.");
        }
        if (!repairs.isEmpty() && scripts.files().size() > 1) {
            throw new ScriptException(
                    "--rebuild, --from-now and --resnapshot are for one job. Name one script.");
        }
        Map<String, OutgoingScript> byName = new LinkedHashMap<>();
        for (Path file : scripts.files()) {
            OutgoingScript script =
                    new OutgoingScript(
                            file, repairs.addedTo(scripts.definitions()), terminal.secrets());
            script.demandNoSecrets();
            if (byName.put(script.name(), script) != null) {
                throw new ScriptException(
                        "two scripts are both called '"
                                + script.name()
                                + "'. Give each its own SET 'tidemark.name'.");
            }
        }
        return List.copyOf(byName.values());
    }

    /** A start without state would lose the deletes that came meanwhile, so it must be meant. */
    private void demandNoEarlierRun(Cluster cluster, String name) {
        List<RemoteJob> runs = cluster.runsOf(name);
        for (RemoteJob run : runs) {
            if (!run.hadEnded()) {
                throw Launcher.alreadyRuns(run);
            }
        }
        if (savepoint == null && !fresh) {
            Optional<RemoteJob.Saved> saved =
                    runs.stream().flatMap(run -> run.finallySaved().stream()).findFirst();
            if (saved.isPresent()) {
                throw new NonRecoverableException(
                        "job '%s' has run here before. Resume it with --from-savepoint %s, or start it without state with --fresh."
                                .formatted(name, saved.get().path()));
            }
        }
    }

    private int report(RemoteJob job, Launcher launcher) {
        Optional<String> failure = launcher.awaitFirstCheckpoint(job, terminal::isStopping);
        if (failure.isPresent()) {
            return terminal.report(
                    new NonRecoverableException(
                            "job '" + job.name() + "' did not start: " + failure.get() + "."));
        }
        terminal.out().println(job.startLine());
        if (job.figures().catchingUp()) {
            terminal.progress(
                    job.name() + ": has not caught up yet. 'tidemark status' shows how far it is.");
        }
        return 0;
    }
}
