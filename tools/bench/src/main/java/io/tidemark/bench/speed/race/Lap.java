package io.tidemark.bench.speed.race;

/**
 * One timed run.
 *
 * @param cpuSeconds of this process, which holds the broker but not PostgreSQL
 * @param wrong how many windows or rows differ from a recomputation
 * @param stateBytes the size of the last checkpoint, or 0 if that is not measured
 */
public record Lap(long changes, double seconds, double cpuSeconds, long wrong, long stateBytes) {
    public double rate() {
        return (double) changes / seconds;
    }

    public Lap withWrong(long count) {
        return new Lap(changes, seconds, cpuSeconds, count, stateBytes);
    }

    /** What has happened between an earlier reading and this one. */
    public Lap since(Lap earlier) {
        return new Lap(
                changes,
                seconds - earlier.seconds,
                cpuSeconds - earlier.cpuSeconds,
                wrong,
                stateBytes);
    }

    public Lap plus(Lap other) {
        return new Lap(
                changes + other.changes,
                seconds + other.seconds,
                cpuSeconds + other.cpuSeconds,
                wrong + other.wrong,
                0);
    }

    public Lap withState(long bytes) {
        return new Lap(changes, seconds, cpuSeconds, wrong, bytes);
    }
}
