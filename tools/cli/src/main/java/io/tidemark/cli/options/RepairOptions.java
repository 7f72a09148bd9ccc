package io.tidemark.cli.options;

import io.tidemark.common.state.RepairFlag;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import picocli.CommandLine.Option;

/**
 * The flags {@code --rebuild}, {@code --from-now} and {@code --resnapshot}, with which a job can
 * start although its saved state does not fit.
 */
public final class RepairOptions {
    /**
     * Operators remember the last request that they carried out. This suffix makes each command's
     * request a new one.
     */
    private final String label = "@" + UUID.randomUUID();

    @Option(
            names = "--rebuild",
            paramLabel = "STREAM",
            description = "Computes a stream again from its table, and replaces its results.")
    private List<String> rebuild = new ArrayList<>();

    @Option(
            names = "--from-now",
            paramLabel = "NAME",
            description =
                    "Starts a stream empty, or an added stream, sink or topic without the earlier"
                            + " rows.")
    private List<String> fromNow = new ArrayList<>();

    @Option(
            names = "--resnapshot",
            paramLabel = "TABLE",
            description = "Reads a source again, and applies what has changed, deletes included.")
    private List<String> resnapshot = new ArrayList<>();

    public boolean isEmpty() {
        return rebuild.isEmpty() && fromNow.isEmpty() && resnapshot.isEmpty();
    }

    /** A copy of the definitions, with these flags among them. */
    public Map<String, String> addedTo(Map<String, String> definitions) {
        Map<String, String> all = new LinkedHashMap<>(definitions);
        add(RepairFlag.REBUILD, rebuild, all);
        add(RepairFlag.FROM_NOW, fromNow, all);
        add(RepairFlag.RESNAPSHOT, resnapshot, all);
        return all;
    }

    private void add(RepairFlag flag, List<String> lists, Map<String, String> definitions) {
        lists.stream()
                .flatMap(list -> Stream.of(list.split(",", -1)))
                .forEach(name -> flag.addTo(definitions, name.contains("@") ? name : name + label));
    }
}
