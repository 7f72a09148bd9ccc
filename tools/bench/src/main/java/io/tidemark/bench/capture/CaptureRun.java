package io.tidemark.bench.capture;

import io.tidemark.bench.support.HeapUsage;
import io.tidemark.cli.console.Terminal;
import io.tidemark.cli.local.LocalJobs;
import io.tidemark.cli.local.LocalScript;
import io.tidemark.cli.local.LocalSink;
import io.tidemark.cli.local.WorkFolder;
import io.tidemark.common.change.Change;
import io.tidemark.common.connector.SourceFootprint;
import io.tidemark.ingest.table.CaptureMethod;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** One job that captures the readings, with its key index: the snapshot, then one transaction. */
final class CaptureRun {
    /** How long the job may deliver nothing before its result counts as wrong. */
    private static final Duration PATIENCE = Duration.ofMinutes(3);

    /**
     * What a phase cost.
     *
     * @param heapBytes the peak of {@link HeapUsage#afterCollection}
     */
    record Cost(double seconds, long heapBytes, boolean right) {}

    record Costs(Cost snapshot, Cost transaction) {}

    private final Terminal terminal = new Terminal(System.out, System.err);
    private volatile Readings.Total captured = Readings.Total.EMPTY;
    private volatile long lastChangeNs;

    Costs run(
            Readings source,
            CaptureMethod method,
            int transactionRows,
            Map<String, String> settings)
            throws Exception {
        try (WorkFolder scratch = WorkFolder.temporary()) {
            Path file =
                    Files.writeString(scratch.path().resolve("bench.sql"), source.script(method));
            LocalScript script = LocalScript.plan(file, settings, null, terminal.secrets());
            Readings.Total before = source.total();
            ManagementFactory.getMemoryMXBean().gc();
            long startNs = System.nanoTime();
            Costs costs;
            try (LocalSink unused =
                            LocalSink.attach(
                                    script.plan().selections().get(0).changes(), this::apply);
                    LocalJobs jobs = LocalJobs.start(List.of(script), terminal)) {
                Cost snapshot = await(before, startNs, jobs);
                source.change(method, transactionRows);
                long committedNs = System.nanoTime();
                costs = new Costs(snapshot, await(source.total(), committedNs, jobs));
            }
            for (SourceFootprint footprint : script.plan().sourceFootprints()) {
                footprint.apply(SourceFootprint.Action.REMOVE, true, statement -> {});
            }
            return costs;
        }
    }

    private void apply(Change change) {
        captured = captured.plus(change);
        lastChangeNs = System.nanoTime();
    }

    private Cost await(Readings.Total expected, long startNs, LocalJobs jobs) throws Exception {
        long heapBytes = 0;
        while (jobs.stillRun()
                && !captured.equals(expected)
                && System.nanoTime() - Math.max(startNs, lastChangeNs) < PATIENCE.toNanos()) {
            terminal.awaitStop(Duration.ofMillis(100));
            heapBytes = Math.max(heapBytes, HeapUsage.afterCollection());
        }
        return new Cost(
                (double) (lastChangeNs - startNs) / 1e9, heapBytes, captured.equals(expected));
    }
}
