package io.tidemark.common.eventtime;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Logs the start and the end of a table's snapshot. The end is logged after a lull, because an
 * incremental snapshot mixes its rows with other changes and so seems to end again and again.
 */
final class SnapshotLog {
    private static final Logger LOG = LoggerFactory.getLogger(SnapshotLog.class);

    private final String name;
    private boolean running;
    private long startedMs;
    private long activeMs;
    private long rowsAtStart;
    private long rows;

    SnapshotLog(String table) {
        this.name = table;
    }

    void note(SplitProgress table, long nowMs, boolean inputEnded) {
        if (table.inSnapshot() || table.snapshotRows() > rows) {
            if (!running) {
                running = true;
                startedMs = nowMs;
                rowsAtStart = rows;
                LOG.info("Reading a snapshot of table '{}'.", name);
            }
            activeMs = nowMs;
        }
        rows = table.snapshotRows();
        if (running && (inputEnded || nowMs - activeMs >= TableClock.LULL.toMillis())) {
            running = false;
            LOG.info(
                    "The snapshot of table '{}' has ended: {} rows in {} ms.",
                    name,
                    rows - rowsAtStart,
                    activeMs - startedMs);
        }
    }
}
