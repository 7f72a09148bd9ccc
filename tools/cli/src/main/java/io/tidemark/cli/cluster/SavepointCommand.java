package io.tidemark.cli.cluster;

import io.tidemark.cli.console.Terminal;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code tidemark savepoint}. */
@Command(
        name = "savepoint",
        description = "Takes a savepoint of each job, and prints its path. The job runs on.")
public final class SavepointCommand implements Callable<Integer> {
    private final Terminal terminal;
    @Mixin private final JobNames names = new JobNames();
    @Mixin private final ClusterOption address = new ClusterOption();
    @Mixin private final SavepointOption savepoints = new SavepointOption();

    public SavepointCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() {
        for (RemoteJob job : names.running(address.connect(), terminal)) {
            terminal.out().println(savepoints.of(job, terminal).take());
        }
        return 0;
    }
}
