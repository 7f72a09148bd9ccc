package io.tidemark.cli.cluster;

import io.tidemark.cli.console.Terminal;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code tidemark stop}. */
@Command(
        name = "stop",
        description =
                "Stops each job with a savepoint, and prints its path. Open windows stay open.")
public final class StopCommand implements Callable<Integer> {
    private final Terminal terminal;
    @Mixin private final JobNames names = new JobNames();
    @Mixin private final ClusterOption address = new ClusterOption();
    @Mixin private final SavepointOption savepoints = new SavepointOption();

    public StopCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() {
        for (RemoteJob job : names.running(address.connect(), terminal)) {
            String path = savepoints.of(job, terminal).takeAndStop();
            terminal.progress(
                    job.name()
                            + ": stopped. It resumes by 'tidemark submit' with --from-savepoint and"
                            + " this path:");
            terminal.out().println(path);
        }
        return 0;
    }
}
