package io.tidemark.merge.store;

import io.tidemark.common.connector.SourceStamp;
import io.tidemark.merge.table.MergeTarget;
import io.tidemark.merge.table.TargetLayout;
import java.sql.SQLException;
import java.util.Optional;
import java.util.function.Consumer;

/** One target, in one kind of database. */
public interface TargetDialect extends CommitTarget {

    /**
     * The target with the version column that its table has of its own, if the script names none.
     */
    default MergeTarget effectiveTarget() throws SQLException {
        return target();
    }

    /** Refuses a table that does not fit, or a user who may not write it. Changes nothing. */
    void check(Consumer<String> warnings) throws SQLException;

    /**
     * Any number of subtasks may call this and {@link #openStore} at once. Both create what is
     * missing.
     */
    StageWriter openStage() throws SQLException;

    /** The schema that the target is in, or is to be in. */
    TargetSchema openSchema() throws SQLException;

    /** The table, if it exists. Changes nothing. */
    Optional<TargetLayout> describe() throws SQLException;

    /** Changes nothing. */
    TargetContents contents() throws SQLException;

    /** The ledger's {@link CommitLedger#stamp}, if it and the table exist. Changes nothing. */
    Optional<SourceStamp> readStamp() throws SQLException;
}
