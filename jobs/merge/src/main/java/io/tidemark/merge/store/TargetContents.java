package io.tidemark.merge.store;

import io.tidemark.merge.table.MergeTarget;
import io.tidemark.merge.table.TargetColumn;
import io.tidemark.merge.table.TargetLayout;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.util.function.ThrowingConsumer;
import org.jspecify.annotations.Nullable;

/** The current rows of a target. */
public interface TargetContents {
    /** The table's columns for those of the script, in its order. */
    List<TargetColumn> columns();

    /**
     * Gives each row as text, with binary values in base64 and instants in UTC. Holds few rows at a
     * time.
     */
    void forEach(ThrowingConsumer<List<@Nullable String>, IOException> reader)
            throws SQLException, IOException;

    /** Throws if the merge job has not yet created the table, or added the script's new columns. */
    static TargetLayout demandFit(MergeTarget target, Optional<TargetLayout> found) {
        if (found.isEmpty()) {
            throw target.refusal(
                    "there is no table %s. Check 'table-name', or first run the job that writes"
                            + " it.",
                    target.table());
        }
        TargetLayout layout = found.get();
        for (String column :
                Stream.concat(target.columns().stream(), target.tableKey().stream()).toList()) {
            if (layout.find(column).isEmpty()) {
                throw target.refusal(
                        "table %s has no column '%s'. First run the job that writes it, with this"
                                + " script.",
                        layout.name(), column);
            }
        }
        return layout;
    }
}
