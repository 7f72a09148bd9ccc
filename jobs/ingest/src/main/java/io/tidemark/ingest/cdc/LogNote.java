package io.tidemark.ingest.cdc;

import io.tidemark.ingest.table.TableRef;
import java.util.Map;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** What a reader finds in a log, in the log's order. */
public sealed interface LogNote
        permits TupleChange,
                LogNote.StructChange,
                LogNote.Begin,
                LogNote.Commit,
                LogNote.Unlogged,
                LogNote.Altered,
                LogNote.Size {
    /** A change in MySQL's log, in Debezium's envelope. */
    record StructChange(Struct message) implements LogNote {}

    /** Only PostgreSQL says ahead where a transaction commits. */
    record Begin(long commitOffset, long transactionId) implements LogNote {}

    /** All before this position has come. */
    record Commit(LogPosition position) implements LogNote {}

    /**
     * Rows have changed, and the log does not say how.
     *
     * @param table null for all
     * @param lost whether rows may also have come
     */
    record Unlogged(@Nullable TableRef table, String cause, boolean lost) implements LogNote {}

    /**
     * The table's next changes may have other columns.
     *
     * @param newNames of the columns that a statement renames, by their old ones. Empty for one
     *     that it drops
     */
    record Altered(TableRef table, Map<String, String> newNames) implements LogNote {}

    /** So many bytes of log have been read since the last such note. */
    record Size(long bytes) implements LogNote {}
}
