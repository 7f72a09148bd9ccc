package io.tidemark.merge.store;

import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.UUID;

/**
 * A target and its stage, as the one committer uses them. All that writes, but {@link #takeOver},
 * happens between {@link #begin} and {@link #end}. After a failure the store is closed.
 */
public interface TargetStore extends AutoCloseable {
    OwnTables tables();

    TargetSession session();

    /** Makes sure that no older instance of the job writes any more. Gives the new epoch. */
    long takeOver() throws SQLException;

    /** Waits for this job's turn at the target, and refuses if a newer instance has taken over. */
    void begin() throws SQLException;

    /** Makes it all visible and lasting. */
    void end() throws SQLException;

    /**
     * Prepares the target for a commit whose rows hold NULL in these columns, given by their places
     * in the key. Called once in each commit, before it writes, so it may end its turn and begin
     * another.
     */
    void expectNullKeys(Set<Integer> keyColumns, List<StagedBatch> batches) throws SQLException;

    /** Merges staged rows in their order, and gives those that the target refuses. */
    List<StagedChange> apply(StagedBatch rows, long version) throws SQLException;

    /** Takes back what later commits wrote, so that their changes can be applied again. */
    void undoAfter(long version) throws SQLException;

    /** Whether a commit that fails may leave a part of itself. */
    boolean commitsInParts();

    /**
     * The highest commit number in the target, where {@link #undoAfter} relies on such numbers.
     * Else 0.
     */
    long highestVersion() throws SQLException;

    /** Deletes the replaced versions and the tombstones that are older than the history. */
    void prune() throws SQLException;

    void unstage(StagedBatch batch) throws SQLException;

    void unstageAllBut(Set<UUID> attempts) throws SQLException;

    @Override
    void close() throws SQLException;
}
