package io.tidemark.common.state;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.stream.Stream;

/**
 * How a running job is started again so that it mends its outputs: from a savepoint with these
 * names for {@code --resnapshot} and {@code --rebuild}, or with none of them and without state.
 */
public record Mending(List<String> tables, List<String> streams) {
    public static final Mending WITHOUT_STATE = new Mending(List.of(), List.of());

    public static final String SETTINGS_FORBID =
            "it would have to start without state, but its settings keep it from comparing its"
                    + " targets then.";

    public boolean dropsState() {
        return equals(WITHOUT_STATE);
    }

    /** As a healing, any later start finishes it, with no flag. */
    public Healing toHealing() {
        return Healing.ofTables(tables, streams);
    }

    @Override
    public String toString() {
        return dropsState()
                ? "without state"
                : Stream.concat(
                                tables.stream().map(table -> RepairFlag.RESNAPSHOT + " " + table),
                                streams.stream().map(stream -> RepairFlag.REBUILD + " " + stream))
                        .collect(joining(" ", "with ", ""));
    }
}
