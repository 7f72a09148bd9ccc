package io.tidemark.ingest.table;

/** Where reading begins, and whether it ends. */
public enum StartupMode {
    /** A snapshot, and then changes. */
    INITIAL,
    /** Only changes. */
    LATEST,
    /** Only a snapshot. */
    SNAPSHOT
}
