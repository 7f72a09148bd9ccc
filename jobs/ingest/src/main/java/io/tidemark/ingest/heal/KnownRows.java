package io.tidemark.ingest.heal;

import io.tidemark.ingest.follow.Report;

/** What is known of the rows that were sent for one shard. It sends only what is news. */
interface KnownRows {
    /** Takes the rows of a scan, of a poll or of the log. */
    void take(Report.Rows rows, KnownShard shard, boolean inSnapshot) throws Exception;

    void beginScan() throws Exception;

    /** Starts the sweep, which deletes the rows that the scan has not met. */
    void endScan(boolean lostPartitions) throws Exception;

    /** Does a short part of the sweep, and says whether that has ended. */
    boolean sweep(KnownShard shard) throws Exception;

    long count() throws Exception;

    /** Forgets everything. */
    void clear() throws Exception;

    /** Must come before each checkpoint. */
    void flush() throws Exception;
}
