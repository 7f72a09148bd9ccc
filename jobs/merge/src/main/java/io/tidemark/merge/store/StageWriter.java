package io.tidemark.merge.store;

import java.sql.SQLException;
import java.util.List;
import java.util.UUID;

/** The bulk path into the stage table. */
public interface StageWriter extends AutoCloseable {
    /** Stores the changes durably, and leaves no transaction open. */
    void load(UUID attempt, long batchStart, List<StagedChange> changes) throws SQLException;

    @Override
    void close() throws SQLException;
}
