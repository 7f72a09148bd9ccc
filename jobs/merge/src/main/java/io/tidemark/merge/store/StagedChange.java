package io.tidemark.merge.store;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A row of the stage. Values are text, so that loading never fails and only the merge judges them.
 *
 * @param commitMs when the source committed it, or 0
 * @param refusal why it goes to the rejects, if that is known already
 * @param cells the script's columns, of the newest image
 */
public record StagedChange(
        long sequence,
        boolean deleted,
        long processMs,
        long commitMs,
        String operation,
        @Nullable String refusal,
        List<@Nullable String> cells) {
    /** The stage's columns, ahead of the script's. */
    public static final List<String> COLUMNS =
            List.of(
                    "tidemark_attempt",
                    "tidemark_sequence",
                    "tidemark_deleted",
                    "tidemark_process_ms",
                    "tidemark_commit_ms",
                    "tidemark_operation",
                    "tidemark_refusal");

    /** A value for each of {@link #COLUMNS} and the script's columns. */
    public List<@Nullable Object> values(String attempt) {
        List<@Nullable Object> values = new ArrayList<>(COLUMNS.size() + cells.size());
        Collections.addAll(
                values, attempt, sequence, deleted ? 1 : 0, processMs, commitMs, operation);
        values.add(refusal);
        values.addAll(cells);
        return values;
    }

    /** When it happened, as far as that is known. */
    public long changedMs() {
        return commitMs != 0 ? commitMs : processMs;
    }

    public StagedChange refused(String why) {
        return new StagedChange(sequence, deleted, processMs, commitMs, operation, why, cells);
    }
}
