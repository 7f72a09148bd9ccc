package io.tidemark.common.connector;

import java.io.Serializable;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Says which table or topic a source reads. Sinks record that beside their rows, so that a start
 * without state can tell whether a row that the source does not give is one that it has deleted.
 *
 * <p>Its methods connect. They are called before a job starts, and in the tasks of its sinks.
 */
public interface SourceLineage extends Serializable {
    /**
     * A source as it is now.
     *
     * @param id equal only for the same table of the same database, also after a failover, or the
     *     same topic. Its digest is stored, so its recipe must never change
     * @param keptBy what may have left rows in the output that the source no longer has, as in "a
     *     dropped partition of table 'orders'"
     */
    record Identity(String id, @Nullable String keptBy) {}

    /** Empty if the source does not exist, or cannot be told from another. */
    Optional<Identity> identify() throws Exception;

    /** Whether a read from the start would give every row. */
    default boolean hasAllRows() throws Exception {
        return true;
    }
}
