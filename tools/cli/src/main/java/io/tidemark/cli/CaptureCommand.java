package io.tidemark.cli;

import static java.util.stream.Collectors.joining;

import io.tidemark.cli.console.Terminal;
import io.tidemark.cli.local.LocalScript;
import io.tidemark.cli.options.DefineOption;
import io.tidemark.common.connector.SourceFootprint;
import io.tidemark.common.error.ScriptException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code tidemark capture}. */
@Command(
        name = "capture",
        description = {
            "Installs or removes what the scripts' capture tables keep in their databases: triggers"
                    + " and their log tables, publications and replication slots.",
            "A job installs them by itself if its user may. Stop the job before you remove them."
        })
final class CaptureCommand implements Callable<Integer> {
    private final Terminal terminal;

    @Parameters(index = "0", paramLabel = "ACTION", description = "install or remove.")
    private SourceFootprint.Action action = SourceFootprint.Action.INSTALL;

    @Parameters(
            index = "1..*",
            arity = "1..*",
            paramLabel = "SCRIPT",
            description = "Scripts that capture nothing are passed over.")
    private List<Path> files = new ArrayList<>();

    @Mixin private final DefineOption definitions = new DefineOption();

    @Option(names = "--print", description = "Only prints the statements, for an administrator.")
    private boolean print;

    CaptureCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() {
        List<SourceFootprint> footprints =
                LocalScript.planAll(files, definitions.values(), null, terminal.secrets()).stream()
                        .flatMap(script -> script.plan().sourceFootprints().stream())
                        .toList();
        if (footprints.isEmpty()) {
            throw new ScriptException(
                    files.stream().map(Path::toString).collect(joining(", "))
                            + ": it reads no 'capture' table. Name the ingest job's script.");
        }
        footprints.forEach(footprint -> footprint.apply(action, !print, terminal.out()::println));
        return 0;
    }
}
