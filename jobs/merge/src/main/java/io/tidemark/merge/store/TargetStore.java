package io.tidemark.merge.store;

import io.tidemark.merge.table.MergeTarget;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.UUID;

/**
 * The committer's connection to a target and its stage. Every write but {@link #takeOver} happens
 * between {@link #begin} and {@link #end}. After a failure the store must be closed.
 */
public interface TargetStore extends AutoCloseable {
    OwnTables tables();

    TargetSession session();

    default Backlog backlog() {
        return Backlog.NONE;
    }

    /** Where the rows of this batch go that the target refuses. */
    default RejectTable rejectsOf(StagedBatch batch, RejectTable usual) {
        return usual;
    }

    /**
     * The store of one table of this mirror. It writes within this one's transactions, which its
     * {@link #begin} joins, and it is neither ended nor closed.
     *
     * @param setsUp whether to create the table if it is missing, and to refuse one that does not
     *     fit
     */
    TargetStore member(MergeTarget table, boolean setsUp) throws SQLException;

    /** The epoch of the instance that took over last, or 0. */
    long newestEpoch() throws SQLException;

    /** Fences off older instances of the job, and returns the new epoch. */
    long takeOver() throws SQLException;

    /**
     * Begins a transaction, or its nearest equivalent. Throws if a newer instance has taken over.
     */
    void begin() throws SQLException;

    /** Commits: all writes since {@link #begin} become visible and durable. */
    void end() throws SQLException;

    /**
     * Prepares the target for rows that hold NULL in these positions of the key. It is called once
     * in each commit, before any write, so it may end the transaction and begin another.
     */
    void expectNullKeys(Set<Integer> keyColumns, List<StagedBatch> batches) throws SQLException;

    default StagedCount count(StagedBatch batch, List<String> key) throws SQLException {
        return StagedCount.of(session(), tables().stage(), key, batch.condition());
    }

    /** Merges staged rows in their order, and gives those that the target refuses. */
    List<StagedChange> apply(StagedBatch rows, long version) throws SQLException;

    /**
     * Undoes what the commits after a load version wrote, so that their changes can be replayed.
     */
    void undoAfter(long version) throws SQLException;

    /** Whether there are no transactions, so that a failed commit may leave some of its rows. */
    boolean commitsInParts();

    /** The highest load version in the target's rows, or 0 if {@link #undoAfter} needs none. */
    long highestVersion() throws SQLException;

    /** Deletes the replaced versions and the tombstones that are older than the history. */
    void prune() throws SQLException;

    void unstage(StagedBatch batch) throws SQLException;

    void unstageAllBut(Set<UUID> attempts) throws SQLException;

    @Override
    void close() throws SQLException;
}
