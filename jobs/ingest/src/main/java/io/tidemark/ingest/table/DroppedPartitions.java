package io.tidemark.ingest.table;

/** What becomes of the rows of a partition that is dropped or detached. */
public enum DroppedPartitions {
    KEEP,
    DELETE
}
