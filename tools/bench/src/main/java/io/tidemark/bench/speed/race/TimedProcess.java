package io.tidemark.bench.speed.race;

import io.tidemark.cli.local.WorkFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.common.time.Deadline;

/** A contestant that runs as a process of its own, with a heap of 1 GiB. Closing it kills it. */
public final class TimedProcess implements AutoCloseable {
    private static final Path HOME = Path.of(System.getProperty("tidemark.home", ""));
    private static final String HEAP = "-Xmx1g";
    private static final Duration PATIENCE = Duration.ofMinutes(20);

    /** Polling more often would take CPU from the contestant. */
    private static final Duration POLL_PERIOD = Duration.ofMillis(200);

    private final Path output;
    private final long startNs = System.nanoTime();
    private final Process process;
    private Duration cpu = Duration.ZERO;

    private TimedProcess(List<String> command, Path folder) throws IOException {
        output = Files.createTempFile(folder, "output", ".txt");
        ProcessBuilder builder =
                new ProcessBuilder(command)
                        .directory(folder.toFile())
                        .redirectErrorStream(true)
                        .redirectOutput(output.toFile());
        // The benchmark's own JAVA_OPTS, such as a profiler's, are not meant for it.
        builder.environment().put("JAVA_OPTS", HEAP + " -Djava.io.tmpdir=" + folder);
        process = builder.start();
    }

    /** In a checkout, the first call builds the command, which no lap should count. */
    public static void buildTidemark() throws IOException, InterruptedException {
        try (WorkFolder work = WorkFolder.temporary();
                TimedProcess command = tidemark(work.path(), List.of("--version"))) {
            command.lapUntilEnd(0);
        }
    }

    /** Any other program. The processor time of its children is not counted. */
    public static TimedProcess of(Path folder, List<String> command) throws IOException {
        return new TimedProcess(command, folder);
    }

    /** The command, as users run it. */
    public static TimedProcess tidemark(Path folder, List<String> arguments) throws IOException {
        List<String> command = new ArrayList<>(arguments);
        command.add(0, HOME.resolve("bin/tidemark").toString());
        return new TimedProcess(command, folder);
    }

    /** A class of the benchmark, with the heap options of {@code bin/tidemark}. */
    public static TimedProcess java(Path folder, Class<?> main, String argument)
            throws IOException {
        return new TimedProcess(
                List.of(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "@" + HOME.resolve("bin/jvm.options"),
                        "@" + HOME.resolve("bin/heap.options"),
                        HEAP,
                        "-Djava.io.tmpdir=" + folder,
                        "-cp",
                        System.getProperty("java.class.path"),
                        main.getName(),
                        argument),
                folder);
    }

    /** The time and the processor time since its start. */
    public Lap lap(long changes) {
        cpu = process.info().totalCpuDuration().orElse(cpu);
        return new Lap(
                changes,
                (double) (System.nanoTime() - startNs) / 1e9,
                (double) cpu.toMillis() / 1e3,
                0,
                0);
    }

    /** Waits until nothing is wrong, or until it has waited too long. */
    public Lap lapUntilRight(long changes, Callable<Long> wrong) throws Exception {
        Deadline deadline = Deadline.fromNow(PATIENCE);
        long left = wrong.call();
        for (; left > 0 && deadline.hasTimeLeft(); left = wrong.call()) {
            if (process.waitFor(POLL_PERIOD.toMillis(), TimeUnit.MILLISECONDS)) {
                throw failure();
            }
        }
        return lap(changes).withWrong(left);
    }

    /** Throws if it fails. */
    public Lap lapUntilEnd(long changes) throws IOException, InterruptedException {
        // The processor time of a process that has ended cannot be asked for.
        while (!process.waitFor(POLL_PERIOD.toMillis(), TimeUnit.MILLISECONDS)) {
            var unused = lap(changes);
        }
        if (process.exitValue() != 0) {
            throw failure();
        }
        return lap(changes);
    }

    private IOException failure() throws IOException {
        return new IOException(
                "a contestant ended with status "
                        + process.exitValue()
                        + ": "
                        + Files.readString(output));
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
