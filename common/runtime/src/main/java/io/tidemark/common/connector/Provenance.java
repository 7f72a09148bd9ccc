package io.tidemark.common.connector;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toCollection;

import io.tidemark.common.error.Causes;
import java.io.Serializable;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * Where the rows that a job gives one sink come from.
 *
 * @param writer what else must be equal for two runs to give the same table, such as the job's name
 * @param keptBy what in the script keeps rows that the sources no longer have
 * @param refill the flags that give the sink all its rows again, if there are any
 */
public record Provenance(
        String writer,
        List<SourceLineage> sources,
        @Nullable String keptBy,
        @Nullable String refill)
        implements Serializable {

    /** Each failover multiplies the digests. Past this, older rows count as another database's. */
    private static final int MOST_DIGESTS = 10_000;

    /**
     * The sources as they are now.
     *
     * @param stamp for the rows that are written from now on
     * @param databases every digest that their databases may have had, before a failover too
     * @param keptBy the reason, if the stamp {@link SourceStamp#keeps}
     */
    public record Found(SourceStamp stamp, Set<Integer> databases, @Nullable String keptBy) {
        /** Whether rows with that stamp came from these sources. */
        public boolean gave(SourceStamp stored) {
            return stored.tables() == stamp.tables() && databases.contains(stored.databases());
        }
    }

    /** Asks the sources who they are. Empty if one cannot tell. */
    public Optional<Found> find() {
        Set<String> tables = new TreeSet<>();
        Set<String> places = new TreeSet<>();
        Set<Set<String>> servers = new HashSet<>();
        String keeper = keptBy;
        for (SourceLineage source : sources) {
            SourceLineage.Identity identity = ask(source::identify).orElse(null);
            if (identity == null) {
                return Optional.empty();
            }
            tables.add(identity.table());
            places.add(identity.place());
            servers.addAll(identity.servers());
            keeper = keeper == null ? identity.keptBy() : keeper;
        }
        // A stamp names one id of each server, since a successor still knows it among its own.
        int databases = digest(String.join("\0", places));
        Set<Integer> known = Set.of(databases);
        for (Set<String> ids : servers) {
            databases += digest(Collections.min(ids));
            known =
                    known.stream()
                            .flatMap(sum -> ids.stream().map(id -> sum + digest(id)))
                            .limit(MOST_DIGESTS)
                            .collect(toCollection(HashSet::new));
            known.add(databases);
        }
        SourceStamp stamp =
                new SourceStamp(
                        digest(writer + "\0" + String.join("\0", tables)),
                        databases,
                        keeper != null);
        return Optional.of(new Found(stamp, known, keeper));
    }

    /** Digests are stored, so the recipe must never change. */
    private static int digest(String text) {
        return (int) UUID.nameUUIDFromBytes(text.getBytes(UTF_8)).getLeastSignificantBits();
    }

    public boolean hasAllRows() {
        return sources.stream().allMatch(source -> ask(source::hasAllRows));
    }

    private static <T> T ask(Callable<T> source) {
        try {
            return source.call();
        } catch (RuntimeException e) {
            throw e;
        } catch (Exception e) {
            throw new IllegalStateException(
                    "A source did not say which table it reads: " + Causes.describe(e), e);
        }
    }
}
