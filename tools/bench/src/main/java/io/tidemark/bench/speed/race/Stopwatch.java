package io.tidemark.bench.speed.race;

import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;

/** The moment at which a lap began, by the clock and by the processor time used so far. */
public record Stopwatch(long startNs, long startCpuNs) {
    private static final OperatingSystemMXBean SYSTEM =
            ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);

    public static Stopwatch start() {
        return new Stopwatch(System.nanoTime(), SYSTEM.getProcessCpuTime());
    }

    public double seconds() {
        return (double) (System.nanoTime() - startNs) / 1e9;
    }

    public Lap lap(long changes) {
        return new Lap(
                changes, seconds(), (double) (SYSTEM.getProcessCpuTime() - startCpuNs) / 1e9, 0, 0);
    }
}
