package io.tidemark.common.connector;

import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.Set;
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
     * @param table the name of the table, or the id of the topic
     * @param place where the servers keep it. Digests of both are stored, so their recipes must
     *     never change
     * @param servers for each database that it reads, the ids of its server and of those that this
     *     has taken over from
     * @param keptBy what may have left rows in the output that the source no longer has, as in "a
     *     dropped partition of table 'orders'"
     */
    record Identity(
            String table, String place, List<Set<String>> servers, @Nullable String keptBy) {}

    /** Empty if the source does not exist, or cannot be told from another. */
    Optional<Identity> identify() throws Exception;

    /** Whether a read from the start would give every row. */
    default boolean hasAllRows() throws Exception {
        return true;
    }
}
