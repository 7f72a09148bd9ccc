package io.tidemark.cli;

import java.util.LinkedHashMap;
import java.util.Map;
import picocli.CommandLine.Option;

/** The option {@code -D}. */
public final class Definitions {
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
