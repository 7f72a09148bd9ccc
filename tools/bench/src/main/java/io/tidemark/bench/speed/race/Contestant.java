package io.tidemark.bench.speed.race;

import org.apache.flink.util.function.FunctionWithException;

/** One way to do a race's work. Given the workload's size, it runs a lap. */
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
