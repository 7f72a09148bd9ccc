package io.tidemark.bench;

import java.nio.file.Path;
import java.util.Map;

/**
 * One way to keep count, avg, min and max for each meter and minute of {@link Workload#current}.
 */
interface Contestant {
    /** What both run with. */
    Map<String, String> SETTINGS =
            Map.of(
                    "parallelism.default",
                    "1",
                    "state.backend.type",
                    "rocksdb",
                    "state.backend.rocksdb.use-bloom-filter",
                    "true",
                    "state.backend.rocksdb.memory.partitioned-index-filters",
                    "true",
                    "execution.checkpointing.incremental",
                    "true",
                    "execution.checkpointing.interval",
                    "10 s",
                    "taskmanager.memory.managed.size",
                    "256m");

    String name();

    /**
     * Runs the job to its end, and returns the seconds from its first change to then.
     *
     * @param byKey whether changes are matched by primary key first
     */
    double run(boolean byKey, ResultTable results, Path scratch) throws Exception;
}
