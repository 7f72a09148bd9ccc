package io.tidemark.common.eventtime;

/**
 * Says whether a table's time has stood still for a lull. Corrections of old rows do not disturb
 * that, or a table that gets nothing else would never show its last windows.
 */
final class LullDetector {
    private final long lullMs;
    private long advances;
    private long reviewedAdvances;
    private long tableAdvances;
    private long advancedMs;
    private long waitedMs;

    LullDetector(long lullMs, long nowMs) {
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

    /** For one that cannot tell, and was free to deliver for so long, or for 0 if it was not. */
    boolean isQuietAfter(long moreMs) {
        waitedMs = moreMs == 0 || advances != reviewedAdvances ? 0 : waitedMs + moreMs;
        return waitedMs >= lullMs;
    }
}
