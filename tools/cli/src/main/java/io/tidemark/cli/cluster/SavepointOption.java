package io.tidemark.cli.cluster;

import io.tidemark.cli.console.Terminal;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The option {@code --savepoint-dir}. */
final class SavepointOption {
    @Option(
            names = "--savepoint-dir",
            paramLabel = "PATH",
            description =
                    "Where the cluster writes it. Default: 'execution.checkpointing.savepoint-dir',"
                            + " or else beside the checkpoints.")
    private @Nullable String folder;

    Savepoints of(RemoteJob job, Terminal terminal) {
        return new Savepoints(job, folder, terminal);
    }
}
