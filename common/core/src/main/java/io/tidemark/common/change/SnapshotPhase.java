package io.tidemark.common.change;

/** How far the first read of a table has come. */
public enum SnapshotPhase {
    NONE,
    RUNNING,
    ENDED;

    /** The phase of two parts of a table together. */
    public SnapshotPhase and(SnapshotPhase other) {
        if (this == RUNNING || other == RUNNING) {
            return RUNNING;
        }
        return this == NONE ? other : this;
    }
}
