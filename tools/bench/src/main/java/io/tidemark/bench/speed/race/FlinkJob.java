package io.tidemark.bench.speed.race;

import static java.util.Objects.requireNonNull;

import io.tidemark.cli.local.EmbeddedCluster;
import io.tidemark.cli.local.LocalSink;
import io.tidemark.cli.local.WorkFolder;
import io.tidemark.common.change.Change;
import io.tidemark.common.plan.ScriptPlan;
import io.tidemark.common.script.Script;
import io.tidemark.common.script.Secrets;
import io.tidemark.common.settings.JobConfiguration;
import io.tidemark.common.settings.Settings;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.api.common.time.Deadline;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.configuration.WebOptions;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.core.fs.AutoCloseableRegistry;
import org.apache.flink.runtime.checkpoint.AbstractCheckpointStats;
import org.apache.flink.runtime.checkpoint.CheckpointStatsHistory;
import org.apache.flink.runtime.execution.ExecutionState;
import org.apache.flink.runtime.executiongraph.ArchivedExecutionGraph;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.table.api.bridge.java.StreamStatementSet;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;

/** A contestant's job, on an embedded cluster of its own. A failure ends it. */
public final class FlinkJob implements AutoCloseable {
    /** What every Flink job of the benchmark runs with, unless its race says otherwise. */
    public static final Map<String, String> SETTINGS =
            Map.of(
                    "parallelism.default", "1",
                    "state.backend.type", "rocksdb",
                    "state.backend.rocksdb.use-bloom-filter", "true",
                    "state.backend.rocksdb.memory.partitioned-index-filters", "true",
                    "execution.checkpointing.incremental", "true",
                    "execution.checkpointing.interval", "10 s",
                    "taskmanager.memory.managed.size", "256m");

    /** For the races that last until a result is committed. */
    public static final Map<String, String> CHECKPOINT_EACH_SECOND =
            Map.of("execution.checkpointing.interval", "1 s");

    /** How long a result may take to come right, before it counts as wrong. */
    private static final Duration PATIENCE = Duration.ofMinutes(6);

    private static final Duration POLL_PERIOD = Duration.ofMillis(20);
    private static final int CHECKPOINTS_REMEMBERED = 10_000;

    private final AutoCloseableRegistry resources;
    private final MiniCluster cluster;
    private final JobID id;
    private final CompletableFuture<JobResult> result;

    private FlinkJob(
            StreamExecutionEnvironment environment,
            Configuration settings,
            AutoCloseableRegistry resources)
            throws Exception {
        this.resources = resources;
        WorkFolder scratch = WorkFolder.temporary();
        resources.registerCloseable(scratch);
        String checkpoints = "file://" + scratch.path().resolve("checkpoints");
        environment.configure(
                new Configuration()
                        .set(CheckpointingOptions.CHECKPOINTS_DIRECTORY, checkpoints)
                        .set(RestartStrategyOptions.RESTART_STRATEGY, "none"));
        StreamGraph graph = environment.getStreamGraph();
        this.cluster =
                EmbeddedCluster.startFor(
                        graph,
                        new Configuration(settings)
                                .set(WebOptions.CHECKPOINTS_HISTORY_SIZE, CHECKPOINTS_REMEMBERED),
                        scratch.path());
        resources.registerCloseable(cluster);
        this.id = cluster.submitJob(graph).get().getJobID();
        this.result = cluster.requestJobResult(id);
    }

    /** A Tidemark script without a {@code SELECT}. */
    public static FlinkJob ofScript(String script, Map<String, String> tuning) throws Exception {
        return ofScript(script, tuning, (row, added) -> {});
    }

    /** A Tidemark script, whose {@code SELECT} goes to a receiver. */
    public static FlinkJob ofScript(String text, Map<String, String> tuning, RowReceiver selected)
            throws Exception {
        return ofChanges(
                text, tuning, change -> selected.accept(change.row(), change.after() != null));
    }

    /** The same for a consumer that needs both rows of an update. */
    public static FlinkJob ofChanges(
            String text, Map<String, String> tuning, Consumer<Change> selected) throws Exception {
        Map<String, String> definitions = with(tuning);
        Script script;
        try (WorkFolder folder = WorkFolder.temporary()) {
            // The file names the job, and a job must not take over another's transactions.
            Path file =
                    folder.path().resolve("bench-" + Long.toHexString(System.nanoTime()) + ".sql");
            script = Script.read(Files.writeString(file, text), definitions, new Secrets());
        }
        Settings settings = Settings.of(script, Map.of(), definitions);
        Configuration configuration = JobConfiguration.of(new Configuration(), settings);
        StreamExecutionEnvironment environment = new StreamExecutionEnvironment(configuration);
        ScriptPlan plan = ScriptPlan.of(script, settings, environment);
        plan.preflight(warning -> {});
        AutoCloseableRegistry resources = new AutoCloseableRegistry();
        for (ScriptPlan.Selection selection : plan.selections()) {
            LocalSink sink = LocalSink.attach(selection.changes(), selected);
            resources.registerCloseable(sink);
        }
        return new FlinkJob(environment, configuration, resources);
    }

    /** Stock Flink SQL: statements that end in semicolons, with the {@code INSERT}s last. */
    public static FlinkJob ofStockSql(String script, Map<String, String> tuning) throws Exception {
        List<String> statements = List.of(script.strip().replaceFirst(";$", "").split(";\\s*", -1));
        return ofStock(
                environment -> {
                    StreamTableEnvironment tables = StreamTableEnvironment.create(environment);
                    StreamStatementSet inserts = tables.createStatementSet();
                    for (String statement : statements) {
                        if (statement.startsWith("INSERT")) {
                            inserts.addInsertSql(statement);
                        } else {
                            tables.executeSql(statement);
                        }
                    }
                    inserts.attachAsDataStream();
                },
                tuning);
    }

    public static FlinkJob ofStock(
            Consumer<StreamExecutionEnvironment> operators, Map<String, String> tuning)
            throws Exception {
        Configuration configuration =
                Configuration.fromMap(with(tuning)).set(PipelineOptions.OBJECT_REUSE, true);
        StreamExecutionEnvironment environment = new StreamExecutionEnvironment(configuration);
        operators.accept(environment);
        return new FlinkJob(environment, configuration, new AutoCloseableRegistry());
    }

    private static Map<String, String> with(Map<String, String> tuning) {
        Map<String, String> all = new HashMap<>(SETTINGS);
        all.putAll(tuning);
        return all;
    }

    /** Waits while the jobs run, and gives whether the condition came to hold. */
    public static boolean await(Callable<Boolean> condition, FlinkJob... jobs) throws Exception {
        Deadline deadline = Deadline.fromNow(PATIENCE);
        while (!condition.call()) {
            for (FlinkJob job : jobs) {
                if (job.result.isDone()) {
                    job.awaitEnd();
                    return condition.call();
                }
            }
            if (deadline.isOverdue()) {
                return false;
            }
            LockSupport.parkNanos(POLL_PERIOD.toNanos());
        }
        return true;
    }

    /** Throws what it failed with. */
    public void awaitEnd() throws Exception {
        result.get().toJobExecutionResult(getClass().getClassLoader());
    }

    /** Whether every task has its state and takes input. */
    public boolean isRunning() throws Exception {
        ArchivedExecutionGraph graph = cluster.getArchivedExecutionGraph(id).get();
        return graph.getState() == JobStatus.RUNNING
                && graph.getAllVertices().values().stream()
                        .flatMap(vertex -> Stream.of(vertex.getTaskVertices()))
                        .allMatch(task -> task.getExecutionState() == ExecutionState.RUNNING);
    }

    /** The whole size of the last checkpoint, whose files are RocksDB's own. */
    public long stateBytes() throws Exception {
        return requireNonNull(checkpoints().getLatestCompletedCheckpoint()).getStateSize();
    }

    /**
     * The longest of the checkpoints that have run since then. It waits for one that starts after
     * this call, so all that was sent before has reached the sink when it returns.
     */
    public double longestCheckpointMs(long sinceMs) throws Exception {
        long nowMs = System.currentTimeMillis();
        if (!await(
                () -> {
                    var last = checkpoints().getLatestCompletedCheckpoint();
                    return last != null && last.getTriggerTimestamp() > nowMs;
                },
                this)) {
            return Double.POSITIVE_INFINITY;
        }
        return checkpoints().getCheckpoints().stream()
                .filter(checkpoint -> checkpoint.getLatestAckTimestamp() >= sinceMs)
                .mapToDouble(AbstractCheckpointStats::getEndToEndDuration)
                .max()
                .orElseThrow();
    }

    private CheckpointStatsHistory checkpoints() throws Exception {
        ArchivedExecutionGraph graph = cluster.getArchivedExecutionGraph(id).get();
        return requireNonNull(graph.getCheckpointStatsSnapshot()).getHistory();
    }

    /** Gives the savepoint's address. The job runs on. */
    public String savepoint(Path savepoints, SavepointFormatType format) throws Exception {
        return cluster.triggerSavepoint(id, "file://" + savepoints, false, format).get();
    }

    /** Gives the savepoint's address. */
    public String stop(Path savepoints, SavepointFormatType format) throws Exception {
        String savepoint =
                cluster.stopWithSavepoint(id, "file://" + savepoints, false, format).get();
        awaitEnd();
        return savepoint;
    }

    @Override
    public void close() throws Exception {
        resources.close();
    }
}
