package io.tidemark.common.settings;

import io.tidemark.common.error.Causes;
import java.time.Duration;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.ExternalizedCheckpointRetention;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.configuration.StateBackendOptions;
import org.apache.flink.core.execution.CheckpointingMode;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.TableConfig;
import org.apache.flink.table.api.config.ExecutionConfigOptions;

/** The Flink configuration of a job: our defaults, then the cluster's, then the script's. */
public final class JobConfiguration {
    /**
     * The number of key groups, which cannot change once there is state. Its many divisors let a
     * job rescale evenly.
     */
    private static final int MAX_PARALLELISM = 240;

    private JobConfiguration() {}

    public static Configuration of(Configuration cluster, Settings settings) {
        Configuration job = productionDefaults();
        job.set(PipelineOptions.NAME, settings.name());
        job.addAll(cluster);
        job.addAll(settings.flink());
        settings.flink().toMap().forEach((key, value) -> checkReadable(key, value, settings));
        if (job.contains(CheckpointingOptions.CHECKPOINTS_DIRECTORY)
                && !job.contains(CheckpointingOptions.EXTERNALIZED_CHECKPOINT_RETENTION)) {
            job.set(
                    CheckpointingOptions.EXTERNALIZED_CHECKPOINT_RETENTION,
                    ExternalizedCheckpointRetention.RETAIN_ON_CANCELLATION);
        }
        Demands demands = new Demands(job, settings);
        String splitsUpdates = "would let a checkpoint fall between the two halves of an update";
        demands.require(CheckpointingOptions.ENABLE_UNALIGNED, on -> !on, splitsUpdates);
        demands.require(
                CheckpointingOptions.CHECKPOINTING_CONSISTENCY_MODE,
                CheckpointingMode.EXACTLY_ONCE::equals,
                splitsUpdates);
        demands.require(
                CheckpointingOptions.CHECKPOINTING_INTERVAL,
                time -> time.toMillis() >= 10,
                "would turn off checkpoints, on which every write depends");
        demands.require(
                CheckpointingOptions.ENABLE_CHECKPOINTS_AFTER_TASKS_FINISH,
                on -> on,
                "would leave the last writes of a bounded job uncommitted");
        demands.require(
                ExecutionOptions.RUNTIME_MODE,
                RuntimeExecutionMode.STREAMING::equals,
                "would reorder changes");
        demands.require(
                CoreOptions.DEFAULT_PARALLELISM,
                n -> n > 0 && n <= job.get(PipelineOptions.MAX_PARALLELISM),
                "is not between 1 and 'pipeline.max-parallelism'");
        demands.require(
                ExecutionConfigOptions.TABLE_EXEC_SINK_UPSERT_MATERIALIZE,
                ExecutionConfigOptions.UpsertMaterialize.AUTO::equals,
                "would hide which columns are a result's key");
        return job;
    }

    private static Configuration productionDefaults() {
        Configuration defaults = new Configuration();
        defaults.set(StateBackendOptions.STATE_BACKEND, "rocksdb");
        // The key index and new windows mostly ask for keys that do not exist.
        defaults.setString("state.backend.rocksdb.use-bloom-filter", "true");
        // Whole index blocks of large files fall out of the cache, so each read would load one.
        defaults.setString("state.backend.rocksdb.memory.partitioned-index-filters", "true");
        // Flink's build of Snappy takes several times as long.
        defaults.setString("state.backend.rocksdb.compression.per.level", "LZ4_COMPRESSION");
        // Small, since the first level is rewritten every few checkpoints.
        defaults.setString("state.backend.rocksdb.compaction.level.max-size-level-base", "64mb");
        defaults.setString("state.backend.rocksdb.compaction.level.target-file-size-base", "16mb");
        // By name, since only a task has RocksDB for certain.
        defaults.setString(
                "state.backend.rocksdb.options-factory",
                "io.tidemark.common.settings.CompactionTrigger");
        defaults.set(CheckpointingOptions.INCREMENTAL_CHECKPOINTS, true);
        defaults.set(CheckpointingOptions.CHECKPOINTING_INTERVAL, Duration.ofSeconds(10));
        defaults.set(RestartStrategyOptions.RESTART_STRATEGY, "exponential-delay");
        defaults.set(PipelineOptions.MAX_PARALLELISM, MAX_PARALLELISM);
        return defaults;
    }

    /**
     * Parses a value now, while its place in the script is known. Flink would fail only on first
     * use.
     */
    private static void checkReadable(String key, String value, Settings settings) {
        Configuration alone = Configuration.fromMap(Map.of(key, value));
        try {
            new StreamExecutionEnvironment(alone).getParallelism();
            alone.get(CheckpointingOptions.CHECKPOINTING_INTERVAL);
            alone.get(CheckpointingOptions.CHECKPOINTING_CONSISTENCY_MODE);
            alone.get(CheckpointingOptions.ENABLE_UNALIGNED);
            TableConfig table = TableConfig.getDefault();
            table.addConfiguration(alone);
            table.getLocalTimeZone();
        } catch (RuntimeException e) {
            throw settings.error(
                    key, "Flink cannot use this value of '" + key + "': " + Causes.describe(e));
        }
    }

    /** Refuses the values of Flink's options that would break a guarantee. */
    private record Demands(Configuration job, Settings settings) {
        <T> void require(ConfigOption<T> option, Predicate<T> fit, String harm) {
            if (!fit.test(job.get(option))) {
                throw settings.error(
                        option.key(),
                        "this value of '" + option.key() + "' " + harm + ". Remove the setting.");
            }
        }
    }
}
