package io.tidemark.common.input;

import io.tidemark.common.connector.SourceLineage;
import io.tidemark.common.syntax.StreamOptions;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The tables and streams from which some rows are computed, where each of those gives all its rows
 * at a start without state, and says when it has.
 *
 * @param tables by uid
 * @param streams their names, by uid
 * @param keptBy what may keep a row although the tables no longer give it, if anything does
 */
public record Ancestry(
        Map<String, SourceLineage> tables, Map<String, String> streams, @Nullable String keptBy) {
    public Ancestry and(Ancestry other) {
        Map<String, SourceLineage> allTables = new TreeMap<>(tables);
        allTables.putAll(other.tables);
        Map<String, String> allStreams = new TreeMap<>(streams);
        allStreams.putAll(other.streams);
        return new Ancestry(allTables, allStreams, keptBy).keepingBy(other.keptBy);
    }

    /** Of its tables and streams. */
    public Stream<String> uids() {
        return Stream.concat(tables.keySet().stream(), streams.keySet().stream());
    }

    public Ancestry keepingBy(@Nullable String cause) {
        return keptBy == null ? new Ancestry(tables, streams, cause) : this;
    }

    /** That of a stream's result, if this is that of its input. */
    public Optional<Ancestry> through(String uid, String stream, StreamOptions options) {
        if (!options.fillHistory()) {
            return Optional.empty();
        }
        String keeper =
                keepingOption(options)
                        .map(option -> option + " in stream '" + stream + "'")
                        .orElse(null);
        return Optional.of(and(new Ancestry(Map.of(), Map.of(uid, stream), keeper)));
    }

    /** The option by which a stream keeps results that its rows no longer give. */
    public static Optional<String> keepingOption(StreamOptions options) {
        if (options.ignoreDeleteAfterMs() != null) {
            return Optional.of("IGNORE DELETE AFTER");
        } else if (options.ignoreUpdate()) {
            return Optional.of("IGNORE UPDATE 1");
        } else if (options.ignoreExpired()) {
            return Optional.of("IGNORE EXPIRED 1");
        }
        return options.freesState() ? Optional.of("DELETE_MARK") : Optional.empty();
    }
}
