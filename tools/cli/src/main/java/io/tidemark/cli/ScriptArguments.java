package io.tidemark.cli;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The arguments of the commands that take scripts. */
final class ScriptArguments {
    @Parameters(
            index = "+",
            arity = "1..*",
            paramLabel = "SCRIPT",
            description = "Flink SQL with CREATE STREAM and CREATE TOPIC. Each script is one job.")
    List<Path> files = new ArrayList<>();

    @Option(
            names = "-D",
            paramLabel = "KEY=VALUE",
            description =
                    "A variable of the scripts or, if the key has a dot, a setting. Wins over the"
                            + " environment and SET.")
    Map<String, String> definitions = new LinkedHashMap<>();
}
