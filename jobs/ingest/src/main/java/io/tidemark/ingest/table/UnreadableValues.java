package io.tidemark.ingest.table;

/** What becomes of a row with a value that its type cannot hold, in a column that the job uses. */
public enum UnreadableValues {
    /** The row is rejected, and leaves the results. */
    REJECT,
    /** The row goes on with NULL for the value, and is listed in the rejects. */
    NULL
}
