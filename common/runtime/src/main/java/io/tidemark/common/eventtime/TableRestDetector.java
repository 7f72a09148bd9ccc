package io.tidemark.common.eventtime;

/**
 * Detects that a table's event time has stood still for a while (a lull). Corrections of old rows
 * do not end a lull, or a table that gets nothing else would never emit its last windows.
 */
final class TableRestDetector {
    private final long lullMs;
    private long advances;
    private long reviewedAdvances;
    private long tableAdvances;
    private long advancedMs;
    private long waitedMs;

    TableRestDetector(long lullMs, long nowMs) {
        this.lullMs = lullMs;
        this.advancedMs = nowMs;
    }

    /** Notes a row that is newer than all before it in its split. */
    void advanced() {
        advances++;
    }

    long advances() {
        return advances;
    }

    /** Takes the advances of the whole table, which include all of ours. */
    void review(long ofTable, long nowMs) {
        reviewedAdvances = advances;
        if (ofTable != tableAdvances) {
            tableAdvances = ofTable;
            advancedMs = nowMs;
            waitedMs = 0;
        }
    }

    /** For a source that has delivered all that was written before a wall-clock time. */
    boolean isQuietAt(long epochMs) {
        return advances == reviewedAdvances && epochMs - advancedMs >= lullMs;
    }

    /** For a source that cannot tell. It could deliver for {@code moreMs}: 0 if back-pressured. */
    boolean isQuietAfter(long moreMs) {
        waitedMs = moreMs == 0 || advances != reviewedAdvances ? 0 : waitedMs + moreMs;
        return waitedMs >= lullMs;
    }
}
