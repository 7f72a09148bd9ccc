package io.tidemark.merge.jdbc;

import io.tidemark.common.jdbc.TableName;
import io.tidemark.merge.store.StagedBatch;
import io.tidemark.merge.store.StagedChange;
import io.tidemark.merge.store.TargetSession;
import io.tidemark.merge.table.MergeTarget;
import io.tidemark.merge.table.TargetLayout;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.UUID;

/**
 * Stores many changes in one row of the stage, column by column. That spares the database a heap
 * entry, an index entry and a delete for each. The row has the sequence number of its first change.
 */
public interface StagePacks {
    /**
     * A pack as it was read back.
     *
     * @param columns those of the stage that it has values for, in its own order
     * @param insertsOnly whether it is known to have no update and no delete
     */
    record Pack(StagedBatch rows, List<String> columns, boolean insertsOnly) {}

    /** What a stage without the columns for packs needs. */
    List<String> addColumns(TargetLayout stage);

    /** A condition for the rows that are no packs. */
    String isUnpacked();

    /** False if these changes are not fit for a pack. */
    boolean load(
            Connection connection,
            TableName stage,
            UUID attempt,
            List<StagedChange> changes,
            MergeTarget target)
            throws SQLException;

    /** The packs that start among some rows, in their order. */
    List<Pack> find(TargetSession session, TableName stage, StagedBatch rows) throws SQLException;

    /**
     * A query that gives a pack's changes as rows of the stage: their sequence numbers, and then
     * these columns.
     */
    String select(Pack pack, TableName stage, List<String> columns);
}
