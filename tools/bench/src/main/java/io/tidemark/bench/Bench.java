package io.tidemark.bench;

import io.tidemark.bench.capture.CaptureBench;
import io.tidemark.bench.capture.HealBench;
import io.tidemark.bench.capture.LargeRowsBench;
import io.tidemark.bench.merge.MergeBench;
import io.tidemark.bench.scale.ScaleBench;
import io.tidemark.bench.speed.SpeedBench;
import io.tidemark.bench.speed.race.FlinkJob;
import io.tidemark.bench.topics.TopicsBench;
import io.tidemark.cli.console.LogFile;
import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.ingest.table.CaptureMethod;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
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
                "Races Tidemark against stock Flink and Kafka Streams on seeded changelogs, then"
                    + " shows how its costs grow, captures a large table by each method, heals one,"
                    + " loads large rows, merges into a large table, and reads and serves a topic."
                    + " Checks every result.")
public final class Bench implements Callable<Integer> {
    private static final int QUICK_CHANGES = 200_000;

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
            description = "Runs one part: speed, scale, capture, heal, large, merge or topics.")
    private @Nullable Part only;

    @Option(
            names = "--methods",
            split = ",",
            paramLabel = "METHOD",
            description = "The methods of the capture part. Default: all.")
    private List<CaptureMethod> methods = List.of(CaptureMethod.values());

    @Option(
            names = "--databases",
            split = ",",
            paramLabel = "NAME",
            description =
                    "The databases of the parts that have one: postgresql, mysql, clickhouse."
                            + " Default: all.")
    private Set<DatabaseProduct> databases = EnumSet.allOf(DatabaseProduct.class);

    @Option(
            names = "--races",
            split = ",",
            paramLabel = "RACE",
            converter = RaceName.class,
            description =
                    "The races of the speed part: first-load, large-load, idle, changes, keys,"
                        + " append, skew, standard, join, counter, mirror, tables, growth, restore,"
                        + " messages, kafka, merge, pipeline, latency, cdc, startup. Default: all.")
    private Set<SpeedBench.Race> races = EnumSet.allOf(SpeedBench.Race.class);

    @Option(
            names = "--quick",
            description =
                    "Runs only the speed part, in one round of 200,000 changes, without large-load,"
                        + " idle, standard, join, counter, mirror, tables, growth, and first-load's"
                        + " rising ids.")
    private boolean quick;

    @Option(
            names = "--json",
            paramLabel = "FILE",
            description = "Writes the laps and figures of the speed part to a file.")
    private @Nullable Path json;

    private enum Part {
        SPEED,
        SCALE,
        CAPTURE,
        HEAL,
        LARGE,
        MERGE,
        TOPICS
    }

    /** Names are written with dashes. */
    static final class RaceName implements CommandLine.ITypeConverter<SpeedBench.Race> {
        @Override
        public SpeedBench.Race convert(String name) {
            return Arrays.stream(SpeedBench.Race.values())
                    .filter(race -> race.name().replace('_', '-').equalsIgnoreCase(name))
                    .findAny()
                    .orElseThrow(
                            () ->
                                    new CommandLine.TypeConversionException(
                                            "no race is called '" + name + "'. See --help."));
        }
    }

    private boolean anyWrong;

    public static void main(String[] args) {
        LogFile.choose();
        System.exit(
                new CommandLine(new Bench())
                        .setCaseInsensitiveEnumValuesAllowed(true)
                        .execute(args));
    }

    @Override
    public Integer call() throws Exception {
        if (quick) {
            only = Part.SPEED;
            changes = Math.min(changes, QUICK_CHANGES);
            rounds = 1;
            races.removeAll(SpeedBench.SLOW);
        }
        if (json != null && !(runs(Part.SPEED) && canWrite(json))) {
            System.err.println(
                    "error: --json needs the speed part, and a file in a folder that this user may"
                            + " write.");
            return CommandLine.ExitCode.USAGE;
        }
        int largest =
                rows != null ? rows : (int) Math.min(Math.max(5L * changes, 1_000), 10_000_000);
        if (changes < 100 || rounds < 1 || largest < 1_000 || largest > 80_000_000) {
            System.err.println(
                    "error: give at least 100 changes, 1 round, and from 1,000 to 80,000,000"
                            + " rows.");
            return CommandLine.ExitCode.USAGE;
        }
        if (runs(Part.SPEED)) {
            anyWrong |= !new SpeedBench(changes, rounds, quick).run(races, json);
        }
        if (runs(Part.SCALE)) {
            anyWrong |= !new ScaleBench(largest, FlinkJob.SETTINGS).run();
        }
        if (runs(Part.CAPTURE)) {
            anyWrong |= !new CaptureBench(largest, methods, FlinkJob.SETTINGS).run(databases);
        }
        if (runs(Part.HEAL)) {
            anyWrong |= !new HealBench(largest).run(databases);
        }
        if (runs(Part.LARGE)) {
            anyWrong |= !new LargeRowsBench(largest).run(databases);
        }
        if (runs(Part.MERGE)) {
            anyWrong |= !new MergeBench(largest).run(databases);
        }
        if (runs(Part.TOPICS)) {
            anyWrong |= !TopicsBench.run(largest / 2, rounds);
        }
        return anyWrong ? 1 : 0;
    }

    private static boolean canWrite(Path file) {
        Path folder = file.toAbsolutePath().getParent();
        return Files.exists(file)
                ? Files.isWritable(file) && !Files.isDirectory(file)
                : folder != null && Files.isDirectory(folder) && Files.isWritable(folder);
    }

    private boolean runs(Part part) {
        return only == null || only == part;
    }
}
