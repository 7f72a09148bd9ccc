package io.tidemark.merge.jdbc;

import static java.util.stream.Collectors.joining;

import io.tidemark.merge.store.TargetSession;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Which of a key's columns are NULL. Keys of two patterns always differ, so each pattern is merged
 * by itself, with {@code =} and {@code IS NULL}. PostgreSQL's indexes serve those, but not {@code
 * IS NOT DISTINCT FROM}.
 */
record NullPattern(List<Boolean> nulls) {
    static NullPattern none(int columns) {
        return new NullPattern(Collections.nCopies(columns, false));
    }

    /** Those that the rows of a {@code FROM} clause have. */
    static List<NullPattern> allIn(TargetSession session, List<String> key, String from)
            throws SQLException {
        String flags =
                key.stream()
                        .map(column -> "CASE WHEN " + column + " IS NULL THEN 1 ELSE 0 END")
                        .collect(joining(", "));
        return session.query("SELECT DISTINCT " + flags + " FROM " + from).stream()
                .map(row -> new NullPattern(row.stream().map("1"::equals).toList()))
                .toList();
    }

    boolean hasNull() {
        return nulls.contains(true);
    }

    /** The further conditions, each with its {@code AND}, that select a key of this pattern. */
    String andHoldsFor(List<String> key) {
        return IntStream.range(0, key.size())
                .mapToObj(i -> " AND " + key.get(i) + (nulls.get(i) ? " IS NULL" : " IS NOT NULL"))
                .collect(joining());
    }

    /** Whether these columns of {@code t} equal the key of {@code w}, which has this pattern. */
    String sameKey(List<String> key) {
        return IntStream.range(0, key.size())
                .mapToObj(i -> "t." + key.get(i) + (nulls.get(i) ? " IS NULL" : " = w.k" + i))
                .collect(joining(" AND "));
    }
}
