package io.tidemark.common.change;

/** How far a table's snapshot, the initial read of its existing rows, has come. */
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
