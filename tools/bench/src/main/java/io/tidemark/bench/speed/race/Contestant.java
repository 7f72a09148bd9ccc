package io.tidemark.bench.speed.race;

import org.apache.flink.util.function.FunctionWithException;

/**
 * One of the implementations that a race compares: Tidemark or a peer. {@code run} does one timed
 * {@link Lap} over the given number of changes.
 */
public record Contestant(
        String name, boolean isOurs, FunctionWithException<Integer, Lap, Exception> run) {
    public static Contestant ours(FunctionWithException<Integer, Lap, Exception> run) {
        return new Contestant("Tidemark", true, run);
    }

    public static Contestant ours(
            String variant, FunctionWithException<Integer, Lap, Exception> run) {
        return new Contestant("Tidemark, " + variant, true, run);
    }

    public static Contestant peer(String name, FunctionWithException<Integer, Lap, Exception> run) {
        return new Contestant(name, false, run);
    }
}
