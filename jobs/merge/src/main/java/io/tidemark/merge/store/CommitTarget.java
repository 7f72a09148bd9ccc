package io.tidemark.merge.store;

import io.tidemark.merge.table.MergeTarget;
import java.io.Serializable;
import java.sql.SQLException;

/** What a committer writes: one table, or all those of a mirror. */
public interface CommitTarget extends Serializable {
    MergeTarget target();

    /** Any number of subtasks may call this at once. It creates what is missing. */
    TargetStore openStore() throws SQLException;
}
