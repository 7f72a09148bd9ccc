package io.tidemark.bench;

import io.tidemark.bench.capture.CaptureBench;
import io.tidemark.bench.merge.MergeBench;
import io.tidemark.bench.scale.ScaleBench;
import io.tidemark.bench.topics.TopicsBench;
import io.tidemark.cli.LogFile;
import io.tidemark.cli.local.WorkFolder;
import io.tidemark.cli.output.TextTable;
import io.tidemark.common.jdbc.Product;
import io.tidemark.ingest.table.Method;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code bin/bench}. */
@Command(
        name = "bench",
        mixinStandardHelpOptions = true,
        description =
                "Runs Tidemark's window operator and stock Flink SQL on one seeded changelog, then"
                        + " shows how Tidemark's costs grow, captures a large table by each method,"
                        + " merges into one, and reads and serves a topic. Checks every result.")
public final class Bench implements Callable<Integer> {
    private static final long SEED = 1;

    @Option(
            names = "--changes",
            paramLabel = "N",
            description = "The length of the changelog. Default 2,000,000.")
    private int changes = 2_000_000;

    @Option(
            names = "--rounds",
            paramLabel = "N",
            description = "How often each contestant is timed. Default 3.")
    private int rounds = 3;

    @Option(
            names = "--rows",
            paramLabel = "N",
            description =
                    "The size of the largest window, and of the largest tables. Default: 5 times"
                            + " the changes, up to 10,000,000.")
    private @Nullable Integer rows;

    @Option(
            names = "--only",
            paramLabel = "PART",
            description = "Runs one part: speed, scale, capture, merge or topics.")
    private @Nullable Part only;

    @Option(
            names = "--methods",
            split = ",",
            paramLabel = "METHOD",
            description = "The methods of the capture part. Default: all.")
    private List<Method> methods = List.of(Method.values());

    @Option(
            names = "--databases",
            split = ",",
            paramLabel = "NAME",
            description =
                    "The databases of the capture and merge parts: postgresql, mysql, clickhouse."
                            + " Default: all.")
    private Set<Product> databases = EnumSet.allOf(Product.class);

    private enum Part {
        SPEED,
        SCALE,
        CAPTURE,
        MERGE,
        TOPICS
    }

    private final List<Contestant> contestants =
            List.of(new TidemarkContestant(), new StockContestant());
    private final List<List<String>> report = new ArrayList<>();
    private boolean anyWrong;

    /** One timed run. */
    private record Run(double rate, long wrongWindows) {}

    public static void main(String[] args) {
        LogFile.choose();
        System.exit(
                new CommandLine(new Bench())
                        .setCaseInsensitiveEnumValuesAllowed(true)
                        .execute(args));
    }

    @Override
    public Integer call() throws Exception {
        int largest =
                rows != null ? rows : (int) Math.min(Math.max(5L * changes, 1_000), 10_000_000);
        if (changes < 10 || rounds < 1 || largest < 1_000 || largest > 80_000_000) {
            System.err.println(
                    "error: give at least 10 changes, 1 round, and from 1,000 to 80,000,000 rows.");
            return CommandLine.ExitCode.USAGE;
        }
        if (runs(Part.SPEED)) {
            race();
            Workload.current = new Workload(0, 0);
        }
        if (runs(Part.SCALE)) {
            anyWrong |= !new ScaleBench(largest, Contestant.SETTINGS).run();
        }
        if (runs(Part.CAPTURE)) {
            anyWrong |= !new CaptureBench(largest, methods, Contestant.SETTINGS).run(databases);
        }
        if (runs(Part.MERGE)) {
            anyWrong |= !new MergeBench(largest).run(databases);
        }
        if (runs(Part.TOPICS)) {
            anyWrong |= !TopicsBench.run(largest / 2, rounds);
        }
        return anyWrong ? 1 : 0;
    }

    private boolean runs(Part part) {
        return only == null || only == part;
    }

    private void race() throws Exception {
        System.err.println("Warming up ...");
        Workload.current = new Workload(changes / 5, SEED + 1);
        for (Contestant contestant : contestants) {
            run(contestant, false, Map.of());
            run(contestant, true, Map.of());
        }
        Workload.current = new Workload(changes, SEED);
        Map<Workload.Window, Workload.Result> expected = Workload.current.recompute();
        compare(false, expected);
        compare(true, expected);
        System.out.printf(
                Locale.ROOT,
                "%,d changes (8%% updates, 2%% deletes), %,d windows, median of %d, %d cores%n%n",
                changes,
                expected.size(),
                rounds,
                Runtime.getRuntime().availableProcessors());
        TextTable.print(
                List.of(
                        "matching by key",
                        "contestant",
                        "changes/s",
                        "slowest",
                        "fastest",
                        "wrong windows",
                        "times stock"),
                report,
                System.out);
    }

    /** The contestants take turns, so that a slow spell of the machine hits both. */
    private void compare(boolean byKey, Map<Workload.Window, Workload.Result> expected)
            throws Exception {
        List<List<Run>> runs =
                contestants.stream().<List<Run>>map(contestant -> new ArrayList<>()).toList();
        for (int round = 1; round <= rounds; round++) {
            for (int i = 0; i < contestants.size(); i++) {
                Run run = run(contestants.get(i), byKey, expected);
                System.err.println(
                        "round "
                                + round
                                + ", "
                                + contestants.get(i).name()
                                + (byKey ? ", by key: " : ": ")
                                + rate(run.rate())
                                + " changes/s");
                runs.get(i).add(run);
            }
        }
        double stock = median(runs.get(runs.size() - 1));
        for (int i = 0; i < contestants.size(); i++) {
            DoubleSummaryStatistics rates =
                    runs.get(i).stream().mapToDouble(Run::rate).summaryStatistics();
            long wrong = runs.get(i).stream().mapToLong(Run::wrongWindows).max().orElseThrow();
            anyWrong |= wrong > 0;
            report.add(
                    List.of(
                            byKey ? "on" : "off",
                            contestants.get(i).name(),
                            rate(median(runs.get(i))),
                            rate(rates.getMin()),
                            rate(rates.getMax()),
                            String.valueOf(wrong),
                            String.format(Locale.ROOT, "%.1f", median(runs.get(i)) / stock)));
        }
    }

    private static Run run(
            Contestant contestant, boolean byKey, Map<Workload.Window, Workload.Result> expected)
            throws Exception {
        try (WorkFolder scratch = WorkFolder.temporary()) {
            ResultTable results = new ResultTable();
            double seconds = contestant.run(byKey, results, scratch.path());
            return new Run(Workload.current.size() / seconds, results.countWrong(expected));
        }
    }

    private static double median(List<Run> runs) {
        double[] rates = runs.stream().mapToDouble(Run::rate).sorted().toArray();
        return (rates[(rates.length - 1) / 2] + rates[rates.length / 2]) / 2;
    }

    private static String rate(double perSecond) {
        return String.format(Locale.ROOT, "%,.0f", perSecond);
    }
}
