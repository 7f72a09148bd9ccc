package io.tidemark.common.state;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The command-line flags that let a job start although its saved state does not fit. */
public enum RepairFlag {
    REBUILD("--rebuild", "stream"),
    FROM_NOW("--from-now", "stream, sink or topic"),
    RESNAPSHOT("--resnapshot", "'capture' or 'changelog' source");

    private final String spelling;
    private final String takes;

    RepairFlag(String spelling, String takes) {
        this.spelling = spelling;
        this.takes = takes;
    }

    public static Optional<RepairFlag> spelt(String argument) {
        return Stream.of(values()).filter(flag -> flag.spelling.equals(argument)).findFirst();
    }

    /** As on the command line. It is stored in a {@link RepairRequest}'s token. */
    String spelling() {
        return spelling;
    }

    String takes() {
        return takes;
    }

    /** Adds the flag to a job's {@code -D} definitions, under a key that no variable can have. */
    public void addTo(Map<String, String> definitions, String name) {
        definitions.merge(spelling, name, (earlier, next) -> earlier + "," + next);
    }

    /** What the flag was given, each as NAME or NAME@LABEL. */
    List<String> valuesIn(Map<String, String> definitions) {
        return Stream.ofNullable(definitions.get(spelling))
                .flatMap(names -> Stream.of(names.split(",", -1)))
                .map(String::strip)
                .distinct()
                .sorted()
                .toList();
    }

    @Override
    public String toString() {
        return spelling;
    }
}
