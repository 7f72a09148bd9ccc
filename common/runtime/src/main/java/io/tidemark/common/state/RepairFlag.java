package io.tidemark.common.state;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The ways out of a refusal, as a start names them. */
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

    /** Flags travel among a start's definitions, under keys that no variable has. */
    public void addTo(Map<String, String> definitions, String name) {
        definitions.merge(spelling, name, (earlier, next) -> earlier + "," + next);
    }

    /** Each is NAME or NAME@LABEL. */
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
