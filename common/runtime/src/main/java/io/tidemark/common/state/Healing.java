package io.tidemark.common.state;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.codec.StoredFormat;
import java.util.Base64;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * The repairs that a start makes with no flag. Without state, it compares the sinks that the job
 * wrote earlier with their sources. With state, it reads a topic again that has lost unread
 * messages. Both are stored as the token of a {@link RepairRequest}, so that a later start can
 * finish them.
 *
 * @param parts the uids of those sinks, and of the tables and streams ahead of them
 * @param doubtful the sinks whose stale rows may have been kept on purpose, each with the reason
 * @param resnapshots the tables to read again, as values of {@code --resnapshot}
 * @param rebuilds the streams whose rows no key index of those tables knows, as values of {@code
 *     --rebuild}
 * @param flinkJoins the uids of the streams whose saved state is that of Flink's join, which they
 *     go on with
 */
public record Healing(
        NavigableSet<String> parts,
        NavigableMap<String, String> doubtful,
        List<String> resnapshots,
        List<String> rebuilds,
        Set<String> flinkJoins) {
    public static final Healing NONE = ofParts();

    /** Tells these requests from a user's. */
    private static final String LABEL = "@lost-messages-";

    /** The label of a rebuild that moves a window from Flink's operator to our engine. */
    private static final String FROM_FLINK = LABEL + "from-flink";

    private static final String PREFIX = "healing ";
    private static final StoredFormat FORMAT = new StoredFormat("healing", 1);

    /** An empty one, to whose parts the caller adds. */
    public static Healing ofParts() {
        return new Healing(new TreeSet<>(), new TreeMap<>(), List.of(), List.of(), Set.of());
    }

    public static Healing ofTables(List<String> tables, Collection<String> streams) {
        String label = LABEL + UUID.randomUUID();
        return ofValues(
                tables.stream().map(table -> table + label),
                streams.stream().map(stream -> stream + label));
    }

    /** For streams whose windows the saved state has in Flink's own operators. */
    public static Healing ofFlinkWindows(Collection<String> streams) {
        return ofValues(Stream.empty(), streams.stream().map(stream -> stream + FROM_FLINK));
    }

    public boolean replacesFlinkWindow(String stream) {
        return rebuilds.contains(stream + FROM_FLINK);
    }

    private static Healing ofValues(Stream<String> resnapshots, Stream<String> rebuilds) {
        return new Healing(
                new TreeSet<>(),
                new TreeMap<>(),
                resnapshots.sorted().toList(),
                rebuilds.sorted().toList(),
                Set.of());
    }

    static boolean isToken(String token) {
        return token.startsWith(PREFIX);
    }

    public boolean isDue() {
        return !parts.isEmpty() || setsFlags() || !flinkJoins.isEmpty();
    }

    /** Whether it acts through {@code --resnapshot} and {@code --rebuild}. */
    public boolean setsFlags() {
        return !resnapshots.isEmpty() || !rebuilds.isEmpty();
    }

    /** Whether it repairs anything. */
    public boolean repairs() {
        return !parts.isEmpty() || setsFlags();
    }

    public Healing keepingFlinkJoins(Set<String> streams) {
        return new Healing(parts, doubtful, resnapshots, rebuilds, streams);
    }

    RepairRequest request() {
        ByteWriter out = FORMAT.writer();
        parts.forEach(part -> out.writeText(part).writeText(doubtful.getOrDefault(part, "")));
        return new RepairRequest(PREFIX + Base64.getEncoder().encodeToString(out.toArray()), true);
    }

    /** The one that an operator with these stored clauses has begun, and not finished. */
    public static Optional<Healing> unfinishedIn(Map<String, String> clauses) {
        String token = Clause.REPAIR.in(clauses);
        if (!ReconcileStage.isUnfinished(clauses) || !(isToken(token) || token.contains(LABEL))) {
            return Optional.empty();
        } else if (!isToken(token)) {
            // The token has all rebuilds first.
            List<String> resnapshots = split(" " + token, RepairFlag.RESNAPSHOT);
            return Optional.of(
                    ofValues(
                            resnapshots.stream().skip(1),
                            split(resnapshots.get(0), RepairFlag.REBUILD).stream().skip(1)));
        }
        Healing healing = ofParts();
        for (ByteReader in =
                        FORMAT.reader(Base64.getDecoder().decode(token.substring(PREFIX.length())));
                in.hasMore(); ) {
            String part = in.readText();
            String doubt = in.readText();
            healing.parts.add(part);
            if (!doubt.isEmpty()) {
                healing.doubtful.put(part, doubt);
            }
        }
        return Optional.of(healing);
    }

    private static List<String> split(String flags, RepairFlag flag) {
        return List.of(flags.split(" " + flag.spelling() + " ", -1));
    }
}
