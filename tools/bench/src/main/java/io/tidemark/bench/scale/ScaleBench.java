package io.tidemark.bench.scale;

import static io.tidemark.bench.support.Figures.format;
import static io.tidemark.bench.support.Figures.whole;

import io.tidemark.bench.support.ResultTable;
import io.tidemark.common.syntax.IntervalLength;
import io.tidemark.window.kind.Grid;
import io.tidemark.window.kind.SessionWindows;
import io.tidemark.window.kind.TumblingWindows;
import io.tidemark.window.kind.WindowKind;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** Runs each scenario beside a smaller or plainer one, and prints how their costs compare. */
public final class ScaleBench {
    private static final long MINUTE_MS = Duration.ofMinutes(1).toMillis();
    private static final long DAY_MS = Duration.ofDays(1).toMillis();

    private final int rows;
    private final Map<String, String> settings;
    private final ResultTable jobs = new ResultTable();
    private final ResultTable removals = new ResultTable();

    /** {@code rows} is the size of the largest window. The other scenarios are a share of that. */
    public ScaleBench(int rows, Map<String, String> settings) {
        this.rows = rows;
        this.settings = settings;
    }

    /** Gives whether every result was right. */
    public boolean run() throws Exception {
        oneWindow(rows / 10, "INTERVAL(1d)").run(settings);
        grow("one window", size -> oneWindow(size, "INTERVAL(1d)"), rows);
        grow("one session", size -> oneWindow(size, "SESSION(ts, 1s)"), rows);
        grow("2 rows in each partition", ScaleBench::smallSessions, rows / 5);
        Series days = new Series(rows / 10, 4, 1_000);
        compare(
                "INTERVAL(1d)", new Scenario(days, "", "INTERVAL(1d)", DAY_MS, DAY_MS),
                "INTERVAL(1d) SLIDING(1m)",
                        new Scenario(days, "", "INTERVAL(1d) SLIDING(1m)", DAY_MS, MINUTE_MS));
        for (String options : List.of("IGNORE EXPIRED 0", "IGNORE EXPIRED 1", "DELETE_MARK 10m")) {
            grow(options, size -> minutes(size, options), rows * 3 / 10);
        }
        IntervalLength day = new IntervalLength(1, IntervalLength.Unit.DAY);
        removeMaxima(
                "window",
                new TumblingWindows(Grid.of(day, IntervalLength.ZERO, day, ZoneOffset.UTC)));
        removeMaxima("session", new SessionWindows(DAY_MS));

        System.out.printf(
                Locale.ROOT,
                "%nEach job beside the one above it, in a heap of at most %,d MiB%n%n",
                Runtime.getRuntime().maxMemory() >> 20);
        jobs.print(
                "job",
                "rows",
                "windows",
                "rows/s",
                "live heap, MiB",
                "state, MB",
                "rate ratio",
                "state ratio");
        System.out.println();
        removals.print("removing the maximum of one", "rows", "µs each", "ratio");
        return jobs.allRight() && removals.allRight();
    }

    private static Scenario oneWindow(int size, String window) {
        return new Scenario(new Series(size, 1, 1), "", window, DAY_MS, DAY_MS);
    }

    private static Scenario smallSessions(int size) {
        return new Scenario(new Series(size, size / 2, 1), "", "SESSION(ts, 1s)", DAY_MS, DAY_MS);
    }

    private static Scenario minutes(int size, String options) {
        return new Scenario(
                new Series(size, 100, 1_000), options, "INTERVAL(1m)", MINUTE_MS, MINUTE_MS);
    }

    private void grow(String name, IntFunction<Scenario> ofSize, int size) throws Exception {
        compare(name, ofSize.apply(size / 10), name, ofSize.apply(size));
    }

    private void compare(String peerName, Scenario peer, String name, Scenario scenario)
            throws Exception {
        System.err.println("scale: " + name + " ...");
        Scenario.Cost peerCost = peer.run(settings);
        report(peerName, peer, peerCost, null);
        report(name, scenario, scenario.run(settings), peerCost);
    }

    private void report(
            String name, Scenario scenario, Scenario.Cost cost, Scenario.@Nullable Cost peer) {
        jobs.add(
                cost.right(),
                name,
                whole(scenario.series().rows()),
                whole((double) cost.windows()),
                whole(cost.rowsPerSecond()),
                String.valueOf(cost.heapBytes() >> 20),
                format("%,.1f", (double) cost.stateBytes() / 1e6),
                ratio(cost, peer, Scenario.Cost::rowsPerSecond),
                ratio(cost, peer, Scenario.Cost::stateBytes));
    }

    private static <T> String ratio(T cost, @Nullable T peer, ToDoubleFunction<T> figure) {
        return peer == null
                ? ""
                : format("%.1f", figure.applyAsDouble(cost) / figure.applyAsDouble(peer));
    }

    private void removeMaxima(String name, WindowKind kind) {
        System.err.println("scale: removing the maximum of a " + name + " ...");
        int count = Math.max(rows / 200, 1);
        new MaximumRemoval(rows / 100).run(kind, count);
        MaximumRemoval.Cost small = new MaximumRemoval(rows / 100).run(kind, count);
        MaximumRemoval.Cost large = new MaximumRemoval(rows).run(kind, count);
        removals.add(
                small.right(), name, whole(rows / 100.0), format("%.1f", small.microseconds()), "");
        String ratio = ratio(large, small, MaximumRemoval.Cost::microseconds);
        removals.add(large.right(), name, whole(rows), format("%.1f", large.microseconds()), ratio);
    }
}
