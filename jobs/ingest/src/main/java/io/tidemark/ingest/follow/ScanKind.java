package io.tidemark.ingest.follow;

/** Why a table is scanned, which decides what becomes of its rows. The names are stored. */
public enum ScanKind {
    SNAPSHOT,
    /** The first scan of a shard that came after the snapshot. */
    NEW_SHARD,
    HEAL,
    AUDIT,

    /** Follows the scan of a bag, if some of its rows changed just as that began. */
    RECOUNT,
    /**
     * Only notes the rows, since the release that saved the state has sent them, and kept no
     * digests.
     */
    UPGRADE
}
