package io.tidemark.bench.scale;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidemark.cli.console.Terminal;
import io.tidemark.cli.local.LocalJobs;
import io.tidemark.cli.local.LocalScript;
import io.tidemark.cli.local.LocalSink;
import io.tidemark.cli.local.WorkFolder;
import io.tidemark.common.change.Change;
import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.FileUtils;
import org.apache.flink.api.common.time.Deadline;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * One stream over a series, as a whole job with its key index.
 *
 * @param sizeMs with {@code slideMs}, the windows that the clause amounts to on this series
 */
record Scenario(Series series, String options, String window, long sizeMs, long slideMs) {
    private static final String SCRIPT =
            """
            CREATE TABLE readings (%s) WITH ('connector' = 'series');
            CREATE STREAM s TRIGGER AT_ONCE %s INTO results
            AS SELECT meter, _wstart, count(*), sum(v), max(v) FROM readings PARTITION BY meter %s;
            SELECT * FROM results;
            """;

    /** How long to wait for the results after the last row. */
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    /** What a run cost. The state is the size of a canonical savepoint. */
    record Cost(
            double rowsPerSecond, long heapBytes, long stateBytes, long windows, boolean right) {}

    Cost run(Map<String, String> settings) throws Exception {
        Checksum right = series.recompute(sizeMs, slideMs);
        Checksum results = new Checksum();
        SeriesConnector.current = series;
        SeriesConnector.exhausted = false;
        Terminal terminal =
                new Terminal(
                        System.out, new PrintStream(OutputStream.nullOutputStream(), true, UTF_8));
        try (WorkFolder scratch = WorkFolder.temporary()) {
            Path state = scratch.path().resolve("state");
            String text = SCRIPT.formatted(Series.COLUMNS, options, window);
            Path file = Files.writeString(scratch.path().resolve("scale.sql"), text);
            LocalScript script = LocalScript.plan(file, settings, state, terminal.secrets());
            try (LocalSink unused =
                            LocalSink.attach(
                                    script.plan().selections().get(0).changes(),
                                    change -> apply(change, results));
                    LocalJobs jobs = LocalJobs.start(List.of(script), terminal)) {
                while (jobs.stillRun() && !SeriesConnector.exhausted) {
                    terminal.awaitStop(Duration.ofMillis(10));
                }
                Deadline deadline = Deadline.fromNow(PATIENCE);
                while (jobs.stillRun() && !results.matches(right) && deadline.hasTimeLeft()) {
                    terminal.awaitStop(Duration.ofMillis(10));
                }
                double seconds = (double) (System.nanoTime() - SeriesConnector.firstReadNs) / 1e9;
                long heapBytes = liveHeapBytes();
                // A native one would also count the freed entries that await a compaction.
                jobs.stop(SavepointFormatType.CANONICAL);
                return new Cost(
                        series.rows() / seconds,
                        heapBytes,
                        FileUtils.sizeOfDirectory(state.resolve("scale/savepoints").toFile()),
                        results.windows(),
                        results.matches(right));
            }
        }
    }

    private static void apply(Change change, Checksum results) {
        add(change.before(), -1, results);
        add(change.after(), 1, results);
    }

    private static void add(@Nullable RowData row, int sign, Checksum results) {
        if (row != null) {
            results.add(
                    row.getInt(0),
                    row.getTimestamp(1, 3).getMillisecond(),
                    row.getLong(2),
                    row.getLong(3),
                    row.getInt(4),
                    sign);
        }
    }

    private static long liveHeapBytes() {
        ManagementFactory.getMemoryMXBean().gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    }
}
