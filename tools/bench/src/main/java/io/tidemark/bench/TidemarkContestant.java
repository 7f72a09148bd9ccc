package io.tidemark.bench;

import io.tidemark.cli.Terminal;
import io.tidemark.cli.local.LocalJobs;
import io.tidemark.cli.local.LocalScript;
import io.tidemark.cli.local.LocalSink;
import io.tidemark.common.change.Change;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;

/** A {@code CREATE STREAM}, planned and run as {@code tidemark run} would. */
final class TidemarkContestant implements Contestant {
    private static final String SCRIPT =
            """
            CREATE TABLE readings (%s) WITH ('connector' = 'workload', 'deduplicate' = '%s');
            CREATE STREAM minutes TRIGGER AT_ONCE INTO results
            AS SELECT meter, _wstart, count(*), avg(voltage), min(voltage), max(voltage)
            FROM readings PARTITION BY meter INTERVAL(1m);
            SELECT * FROM results;
            """;

    @Override
    public String name() {
        return "Tidemark";
    }

    @Override
    public double run(boolean byKey, ResultTable results, Path scratch) throws Exception {
        Terminal terminal = new Terminal(System.out, System.err);
        LocalScript script =
                LocalScript.plan(
                        Files.writeString(
                                scratch.resolve("bench.sql"),
                                SCRIPT.formatted(Workload.COLUMNS, byKey)),
                        SETTINGS,
                        null,
                        terminal.secrets());
        Consumer<Change> apply =
                change -> {
                    if (change.after() == null) {
                        results.remove(change.row());
                    } else {
                        results.put(change.row());
                    }
                };
        try (LocalSink unused =
                        LocalSink.attach(script.plan().selections().get(0).changes(), apply);
                LocalJobs jobs = LocalJobs.start(List.of(script), terminal)) {
            while (jobs.stillRun()) {
                terminal.awaitStop(Duration.ofMillis(10));
            }
            return Workload.current.elapsedSeconds();
        }
    }
}
