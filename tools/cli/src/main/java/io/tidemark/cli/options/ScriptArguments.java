package io.tidemark.cli.options;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** The arguments of the commands that take scripts. */
public final class ScriptArguments {
    @Parameters(
            arity = "1..*",
            paramLabel = "SCRIPT",
            description = "Flink SQL with CREATE STREAM and CREATE TOPIC. Each script is one job.")
    private List<Path> files = new ArrayList<>();

    @Mixin private final DefineOption definitions = new DefineOption();

    public List<Path> files() {
        return files;
    }

    public Map<String, String> definitions() {
        return definitions.values();
    }
}
