package io.tidemark.ingest.cdc;

import io.tidemark.ingest.table.TableRef;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A change in PostgreSQL's log. Each value is its type's own text.
 *
 * @param before null for an insert, and for an update that has logged no old row. It may hold only
 *     the key
 * @param unlogged the places of the large values that an update has left alone, and that neither
 *     row has
 */
public record TupleChange(
        Relation relation,
        long lsn,
        long commitMs,
        boolean isUpdate,
        @Nullable List<@Nullable String> before,
        @Nullable List<@Nullable String> after,
        Set<Integer> unlogged)
        implements LogNote {
    /**
     * The log announces a table anew after any DDL on it, so each instance holds for one
     * definition.
     *
     * @param types as {@link ScanText#of} takes them
     */
    public record Relation(TableRef table, List<String> columns, List<String> types) {}
}
