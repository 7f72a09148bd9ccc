package io.tidemark.cli.cluster;

import io.tidemark.cli.console.Terminal;
import io.tidemark.cli.options.DefineOption;
import io.tidemark.cli.options.RepairOptions;
import io.tidemark.common.launch.Submission;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Callable;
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
        OutgoingScript script =
                new OutgoingScript(file, definitionsOver(running.submission()), terminal.secrets());
        script.demandNoSecrets();
        Submission edited = options.prepare(script, cluster, terminal);
        Replacement replacement =
                new Replacement(
                        launcher,
                        running,
                        savepoints.of(running, terminal),
                        job -> terminal.out().println(job.startLine()));
        replacement.check(edited);
        if (terminal.isStopping()) {
            return Terminal.INTERRUPTED;
        }
        replacement.by(edited, true);
        return 0;
    }

    private Map<String, String> definitionsOver(Submission old) {
        Map<String, String> all =
                reset ? new LinkedHashMap<>() : Replacement.lastingDefinitionsOf(old);
        all.keySet().removeAll(definitions.values().keySet());
        all.forEach(
                (key, value) -> terminal.progress(old.name() + ": keeps -D " + key + "=" + value));
        all.putAll(definitions.values());
        return repairs.addedTo(all);
    }
}
