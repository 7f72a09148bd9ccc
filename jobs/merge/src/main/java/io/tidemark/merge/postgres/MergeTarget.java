package io.tidemark.merge.postgres;

import io.tidemark.common.change.TableShape;
import io.tidemark.common.jdbc.Database;
import io.tidemark.common.postgres.TableName;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A table that a job writes.
 *
 * @param writer the job's name, which is its identity in the ledger
 */
public record MergeTarget(
        Database database,
        TableName table,
        TableShape shape,
        String writer,
        @Nullable String eventTimeColumn,
        boolean auditColumns)
        implements Serializable {
    List<String> columns() {
        return shape.rowType().getFieldNames();
    }
}
