package io.tidemark.bench.merge;

import io.tidemark.bench.support.HeapUsage;
import io.tidemark.cli.console.Terminal;
import io.tidemark.cli.local.LocalJobs;
import io.tidemark.cli.local.LocalScript;
import io.tidemark.cli.local.WorkFolder;
import io.tidemark.common.jdbc.Database;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;

/**
 * What it cost a job to stage and commit all its changes in one checkpoint.
 *
 * @param heapBytes the peak of {@link HeapUsage#afterCollection}
 */
record LargeCheckpoint(double seconds, long heapBytes, boolean right) {
    private static final String SCRIPT =
            """
            CREATE TABLE numbers (id BIGINT PRIMARY KEY NOT ENFORCED, v BIGINT) WITH ('connector' = 'counting', 'changes' = '%d', 'keys' = '%d');
            CREATE TABLE target WITH ('connector' = 'merge', 'url' = '%s', 'username' = '%s', 'table-name' = '%s') LIKE numbers (EXCLUDING OPTIONS);
            INSERT INTO target SELECT * FROM numbers;
            """;

    static LargeCheckpoint run(MergeDatabase warehouse, String table, long changes, long keys)
            throws Exception {
        Terminal terminal = new Terminal(System.out, System.err);
        long heapBytes = 0;
        double seconds;
        try (WorkFolder scratch = WorkFolder.temporary()) {
            Database database = warehouse.database();
            String text =
                    SCRIPT.formatted(changes, keys, database.url(), database.username(), table);
            Path file = Files.writeString(scratch.path().resolve("bench.sql"), text);
            Map<String, String> settings = Map.of("execution.checkpointing.interval", "1000 d");
            LocalScript script = LocalScript.plan(file, settings, null, terminal.secrets());
            ManagementFactory.getMemoryMXBean().gc();
            long startNs = System.nanoTime();
            try (LocalJobs jobs = LocalJobs.start(List.of(script), terminal)) {
                while (jobs.stillRun()) {
                    terminal.awaitStop(Duration.ofMillis(100));
                    heapBytes = Math.max(heapBytes, HeapUsage.afterCollection());
                }
                seconds = (double) (System.nanoTime() - startNs) / 1e9;
            }
        }
        return new LargeCheckpoint(
                seconds,
                heapBytes,
                warehouse.number("SELECT max(changes) FROM tidemark_commits") == changes
                        && warehouse.aggregate("count(*)", table, false) == keys
                        && warehouse.aggregate("sum(v)", table, false)
                                == LongStream.range(changes - keys, changes).sum());
    }
}
