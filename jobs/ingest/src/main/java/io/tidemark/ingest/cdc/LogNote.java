package io.tidemark.ingest.cdc;

import io.tidemark.ingest.table.TableRef;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What Debezium does not tell of a log. Notes stand among its records, in the log's order. */
public sealed interface LogNote {
    /** Only PostgreSQL says ahead where a transaction commits. */
    record Begin(long commitOffset, long transactionId) implements LogNote {}

    /** All before this position has come. */
    record Commit(LogPosition position) implements LogNote {}

    /**
     * The columns that the transaction's next changes leave out of their old rows, and of their new
     * ones.
     */
    record Gaps(Set<String> before, Set<String> after) implements LogNote {
        public static final Gaps NONE = new Gaps(Set.of(), Set.of());
    }

    /**
     * Rows have changed, and the log does not say how.
     *
     * @param table null for all
     * @param lost whether rows may also have come
     */
    record Unlogged(@Nullable TableRef table, String cause, boolean lost) implements LogNote {}

    /** So many bytes of log have been read since the last such note. */
    record Size(long bytes) implements LogNote {}
}
