package io.tidemark.cli;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** The arguments of the commands that take scripts. */
final class ScriptArguments {
    @Parameters(
            arity = "1..*",
            paramLabel = "SCRIPT",
            description = "Flink SQL with CREATE STREAM and CREATE TOPIC. Each script is one job.")
    List<Path> files = new ArrayList<>();

    @Mixin final Definitions definitions = new Definitions();
}
