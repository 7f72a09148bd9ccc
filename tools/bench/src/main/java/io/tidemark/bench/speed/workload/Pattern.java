package io.tidemark.bench.speed.workload;

import java.time.Duration;
import java.util.function.IntToLongFunction;
import java.util.function.IntUnaryOperator;

/** Which meter and time each reading has. Readings are numbered in the order of their inserts. */
record Pattern(IntUnaryOperator meter, IntToLongFunction sinceStartMs, int readingsPerHour) {
    private static final long HOUR_MS = Duration.ofHours(1).toMillis();
    private static final long DAY_MS = Duration.ofDays(1).toMillis();

    /** The meters report in turns, each once in a period. */
    static Pattern regular(int meters, long periodMs) {
        return new Pattern(
                id -> id % meters,
                id -> id / meters * periodMs,
                (int) Math.min(meters * HOUR_MS / periodMs, Integer.MAX_VALUE));
    }

    /** Nine readings in ten are those of the first meter. */
    Pattern withHotKey() {
        return new Pattern(
                id -> id % 10 == 0 ? meter.applyAsInt(id / 10) : 0, sinceStartMs, readingsPerHour);
    }

    /** Every other one of so many readings belongs to the day before. */
    Pattern withBackFill(int readings) {
        return new Pattern(
                id -> meter.applyAsInt(id / 2),
                id ->
                        id % 2 == 0
                                ? sinceStartMs.applyAsLong(id / 2)
                                : id * DAY_MS / readings - DAY_MS,
                2 * readingsPerHour);
    }
}
