package io.tidemark.common.change;

/**
 * News from a source about one of its input partitions, which we call lanes. Only the clock, which
 * stands right behind the source, sees these.
 */
public record LaneSignal(Kind kind, int lane, int laneCount) implements Event {
    /** Only {@code OPENED} carries a lane count. */
    public enum Kind {
        OPENED,
        SNAPSHOT_STARTED,
        SNAPSHOT_ENDED
    }

    public static LaneSignal opened(int lane, int laneCount) {
        return new LaneSignal(Kind.OPENED, lane, laneCount);
    }

    public static LaneSignal snapshot(int lane, boolean started) {
        return new LaneSignal(started ? Kind.SNAPSHOT_STARTED : Kind.SNAPSHOT_ENDED, lane, 0);
    }
}
