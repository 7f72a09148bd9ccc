package io.tidemark.cli.options;

import java.util.LinkedHashMap;
import java.util.Map;
import picocli.CommandLine.Option;

/** The option {@code -D}. */
public final class DefineOption {
    @Option(
            names = "-D",
            paramLabel = "KEY=VALUE",
            description =
                    "A variable of the scripts or, if the key has a dot, a setting. Wins over the"
                            + " environment and SET.")
    private Map<String, String> values = new LinkedHashMap<>();

    public Map<String, String> values() {
        return values;
    }
}
