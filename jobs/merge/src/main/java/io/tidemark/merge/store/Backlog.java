package io.tidemark.merge.store;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.apache.flink.util.function.SupplierWithException;

/** The batches that a store has taken, and holds back until their table is mended. */
public interface Backlog {
    /** That of a single table, which holds nothing back. */
    Backlog NONE = new Backlog() {};

    /**
     * Prepares the target for a commit, outside its transaction, and gives the batches that it is
     * to merge: those that need not wait, and those that have waited.
     *
     * @param done gives the commit's load version, if the ledger has it already
     */
    default List<StagedBatch> admit(
            List<StagedBatch> batches, SupplierWithException<Optional<Long>, SQLException> done)
            throws SQLException {
        return batches;
    }

    /**
     * Is told of the batches that a restore is about to offer, of which some may be merged in part.
     */
    default void expect(List<StagedBatch> batches) {}

    /** Within that transaction, records which tables it has left out. */
    default void record(long version) throws SQLException {}

    /** Tries the stopped tables again. */
    default void retry() throws SQLException {}

    /** Whether a commit has something to do, even if no batch comes. */
    default boolean isDue() {
        return false;
    }

    /** Those whose rows have to stay in the stage. */
    default Set<UUID> attempts() {
        return Set.of();
    }

    /** For each table that has ever stopped, why it is stopped now. That is empty if it is not. */
    default Map<String, String> stops() {
        return Map.of();
    }

    default void write(ByteWriter out) {}

    default void restore(ByteReader in) {}
}
