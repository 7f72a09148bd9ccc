package io.tidemark.window.oracle;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Every function, written from its definition, over the rows of one window in their order. */
public final class Functions {
    /** In SQL, where {@code v} is the value, {@code d} a tenth of it and {@code s} the state. */
    private static final List<String> SUMMARIZED =
            List.of(
                    "count(*)",
                    "count(v)",
                    "sum(v)",
                    "avg(d)",
                    "min(v)",
                    "max(d)",
                    "first(v)",
                    "last(v)",
                    "last_row(v)",
                    "spread(v)",
                    "elapsed(ts)",
                    "var_samp(v)",
                    "stddev(d)",
                    "twa(v)",
                    "irate(v)",
                    "sum(v) FILTER (WHERE v > 2)");

    private static final List<String> BY_VALUES =
            List.of("count(DISTINCT v)", "percentile(d, 30)", "mode(v) FILTER (WHERE v > 2)");

    /** A count, and the functions that look at the rows before a window too. */
    public static final List<String> ACROSS_ROWS =
            List.of(
                    "count(*)",
                    "delta(v)",
                    "increase(v)",
                    "delta(d)",
                    "increase(v) FILTER (WHERE v > 2)");

    private Functions() {}

    public static List<String> sql(boolean byValues) {
        return byValues
                ? Stream.concat(SUMMARIZED.stream(), BY_VALUES.stream()).toList()
                : SUMMARIZED;
    }

    /** Integers are {@code Long}s. */
    static List<@Nullable Number> of(List<Reading> window, boolean byValues) {
        List<Reading> rows = window.stream().filter(row -> row.value() != null).toList();
        long[] values = rows.stream().mapToLong(Reading::value).toArray();
        long[] sorted = Arrays.stream(values).sorted().toArray();
        long[] high = Arrays.stream(sorted).filter(value -> value > 2).toArray();
        int n = values.length;
        double mean = Arrays.stream(values).average().orElse(0);
        double squares =
                Arrays.stream(values).mapToDouble(value -> Math.pow(value - mean, 2)).sum();
        Reading lastRow = window.get(window.size() - 1);
        List<@Nullable Number> results = new ArrayList<>();
        results.add((long) window.size());
        results.add((long) n);
        results.add(n == 0 ? null : Arrays.stream(values).sum());
        results.add(n == 0 ? null : mean / 10);
        results.add(n == 0 ? null : sorted[0]);
        results.add(n == 0 ? null : (double) sorted[n - 1] / 10);
        results.add(n == 0 ? null : values[0]);
        results.add(n == 0 ? null : values[n - 1]);
        results.add(lastRow.value() == null ? null : (long) lastRow.value());
        results.add(n == 0 ? null : (double) (sorted[n - 1] - sorted[0]));
        results.add((double) (lastRow.timeMs() - window.get(0).timeMs()));
        results.add(n < 2 ? null : squares / (n - 1));
        results.add(n == 0 ? null : Math.sqrt(squares / n) / 10);
        results.add(n == 0 ? null : twa(rows));
        results.add(n == 0 ? null : irate(rows));
        results.add(high.length == 0 ? null : Arrays.stream(high).sum());
        if (byValues) {
            results.add(Arrays.stream(values).distinct().count());
            results.add(n == 0 ? null : percentile(sorted, 0.3) / 10);
            results.add(high.length == 0 ? null : mode(high));
        }
        return results;
    }

    static List<@Nullable Number> acrossRows(List<Reading> window, List<Reading> partition) {
        List<Reading> rows = window.stream().filter(row -> row.value() != null).toList();
        List<Reading> high = rows.stream().filter(row -> row.value() > 2).toList();
        Long delta = sumOfSteps(rows, partition, false);
        return Arrays.asList(
                (long) window.size(),
                delta,
                sumOfSteps(rows, partition, true),
                delta == null ? null : (Number) (delta / 10.0),
                sumOfSteps(high, partition, true));
    }

    private static @Nullable Long sumOfSteps(
            List<Reading> rows, List<Reading> partition, boolean restarts) {
        List<Reading> all = partition.stream().filter(row -> row.value() != null).toList();
        long sum = 0;
        for (int i = 1; i < all.size(); i++) {
            int step = all.get(i).value() - all.get(i - 1).value();
            if (rows.contains(all.get(i))) {
                sum += restarts && step < 0 ? all.get(i).value() : step;
            }
        }
        return rows.isEmpty() ? null : sum;
    }

    private static double twa(List<Reading> rows) {
        Reading last = rows.get(rows.size() - 1);
        double area = 0;
        for (int i = 1; i < rows.size(); i++) {
            area +=
                    (rows.get(i - 1).value() + rows.get(i).value())
                            / 2.0
                            * (double) (rows.get(i).timeMs() - rows.get(i - 1).timeMs());
        }
        long duration = last.timeMs() - rows.get(0).timeMs();
        return duration == 0 ? last.value() : area / (double) duration;
    }

    private static double irate(List<Reading> rows) {
        Reading last = rows.get(rows.size() - 1);
        return rows.stream()
                .filter(row -> row.timeMs() < last.timeMs())
                .reduce((earlier, later) -> later)
                .map(
                        before ->
                                (last.value() < before.value()
                                                ? last.value()
                                                : last.value() - before.value())
                                        * 1000.0
                                        / (double) (last.timeMs() - before.timeMs()))
                .orElse(0.0);
    }

    private static double percentile(long[] sorted, double share) {
        double place = share * (sorted.length - 1);
        double weight = place - Math.floor(place);
        return (double) sorted[(int) Math.floor(place)] * (1 - weight)
                + (double) sorted[(int) Math.ceil(place)] * weight;
    }

    private static long mode(long[] sorted) {
        return Arrays.stream(sorted)
                .boxed()
                .max(
                        Comparator.<Long>comparingLong(
                                        value ->
                                                Arrays.stream(sorted)
                                                        .filter(other -> other == value)
                                                        .count())
                                .thenComparing(Comparator.reverseOrder()))
                .orElseThrow();
    }
}
