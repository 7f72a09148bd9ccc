package io.tidemark.cli.cluster;

import io.tidemark.cli.console.Terminal;
import io.tidemark.cli.options.SavepointFormat;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Where and how a savepoint is taken. */
final class SavepointOption {
    @Option(
            names = "--savepoint-dir",
            paramLabel = "PATH",
            description =
                    "Where the cluster writes it. Default: 'execution.checkpointing.savepoint-dir',"
                            + " or else beside the checkpoints.")
    private @Nullable String folder;

    @Mixin private final SavepointFormat format = new SavepointFormat();

    Savepoints of(RemoteJob job, Terminal terminal) {
        return new Savepoints(job, folder, format.type(), terminal);
    }
}
