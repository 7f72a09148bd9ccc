package io.tidemark.cli.verify;

import io.tidemark.cli.console.Terminal;
import io.tidemark.cli.local.EmbeddedCluster;
import io.tidemark.cli.local.LocalScript;
import io.tidemark.cli.local.LocalSink;
import io.tidemark.cli.local.WorkFolder;
import io.tidemark.common.error.ScriptException;
import io.tidemark.common.flink.SourceChains;
import io.tidemark.common.jdbc.TableName;
import io.tidemark.common.plan.Recomputation;
import io.tidemark.common.plan.SiblingScripts;
import io.tidemark.common.script.Script;
import io.tidemark.common.settings.JobConfiguration;
import io.tidemark.common.settings.Settings;
import io.tidemark.merge.mirror.MirrorCompareOperator;
import io.tidemark.merge.verify.CompareOperator;
import io.tidemark.merge.verify.Finding;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.Stream;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;

/** One recomputation and comparison of all targets, as a job on an embedded cluster. */
final class VerificationRun {
    private static final Duration POLL = Duration.ofMillis(50);

    private final Terminal terminal;
    private final Recomputation recomputation = new Recomputation();
    private final Configuration configuration = new Configuration();
    private final List<StreamExecutionEnvironment> environments = new ArrayList<>();

    /**
     * Set {@code keepsOpen} if the real jobs' input is unbounded. The end of the sources then
     * closes no window, as in those jobs.
     */
    VerificationRun(
            List<Path> files,
            Map<String, String> definitions,
            boolean keepsOpen,
            Terminal terminal) {
        this.terminal = terminal;
        Map<String, String> all = new HashMap<>(definitions);
        all.put(CoreOptions.DEFAULT_PARALLELISM.key(), "1");
        SiblingScripts siblings = LocalScript.siblingsOf(files, definitions, terminal.secrets());
        for (Path file : files) {
            Script script = Script.read(file, definitions, terminal.secrets());
            Settings settings = Settings.of(script, Map.of(), all);
            if (keepsOpen) {
                settings.assumeInputGoesOn();
            }
            Configuration own = JobConfiguration.of(LocalScript.localDefaults(), settings);
            StreamExecutionEnvironment environment = new StreamExecutionEnvironment(own);
            recomputation.add(script, settings, environment, siblings);
            environments.add(environment);
            configuration.addAll(own);
        }
        // A checkpoint would move the real jobs' consumer groups.
        configuration.removeConfig(CheckpointingOptions.CHECKPOINTING_INTERVAL);
        configuration.removeConfig(CheckpointingOptions.CHECKPOINTS_DIRECTORY);
        configuration.removeConfig(StateRecoveryOptions.SAVEPOINT_PATH);
        configuration.set(RestartStrategyOptions.RESTART_STRATEGY, "none");
    }

    /**
     * Returns a report for each target, or empty after Ctrl-C. {@code earlier} holds the reports of
     * the previous run, if any.
     */
    Optional<List<TargetReport>> execute(List<TargetReport> earlier) throws Exception {
        List<Recomputation.Result> results =
                recomputation.resultsFor(
                        "merge", earlier.isEmpty() ? terminal::warn : repeated -> {});
        List<Recomputation.MirrorResult> mirrors =
                recomputation.mirrors(earlier.isEmpty() ? terminal::warn : repeated -> {});
        if (results.isEmpty() && mirrors.isEmpty()) {
            throw new ScriptException(
                    "the scripts write no 'merge' table, so there is nothing to verify. Name all"
                            + " scripts of the pipeline.");
        }
        StreamExecutionEnvironment job = new StreamExecutionEnvironment(configuration);
        List<TargetReport> reports = new ArrayList<>();
        List<LocalSink> sinks = new ArrayList<>();
        try {
            for (Recomputation.Result result : results) {
                TargetReport report =
                        new TargetReport(
                                result.table().require(TableName.OPTION),
                                earlier.isEmpty() ? null : earlier.get(reports.size()));
                reports.add(report);
                sinks.add(
                        LocalSink.attach(
                                new DataStream<>(
                                        job, CompareOperator.compare(result).getTransformation()),
                                Finding.class,
                                report::add));
            }
            Map<String, TargetReport> copies = new ConcurrentSkipListMap<>();
            for (Recomputation.MirrorResult mirror : mirrors) {
                sinks.add(
                        LocalSink.attach(
                                new DataStream<>(
                                        job,
                                        MirrorCompareOperator.compare(mirror).getTransformation()),
                                Finding.class,
                                finding ->
                                        copies.computeIfAbsent(
                                                        finding.table(),
                                                        table -> reportOf(table, earlier))
                                                .add(finding)));
            }
            return run(graphOf(job))
                    ? Optional.of(
                            Stream.concat(reports.stream(), copies.values().stream()).toList())
                    : Optional.empty();
        } finally {
            sinks.forEach(LocalSink::close);
        }
    }

    /** No difference in a table that is new since the earlier run is a fault yet. */
    private static TargetReport reportOf(String table, List<TargetReport> earlier) {
        return new TargetReport(
                table,
                earlier.isEmpty()
                        ? null
                        : earlier.stream()
                                .filter(report -> report.table().equals(table))
                                .findFirst()
                                .orElse(new TargetReport(table, null)));
    }

    private StreamGraph graphOf(StreamExecutionEnvironment job) {
        // Uids are unique only within a script, and no state is restored by them here.
        job.getTransformations().stream()
                .flatMap(last -> last.getTransitivePredecessors().stream())
                .forEach(operator -> operator.setUid(null));
        StreamGraph graph = SourceChains.keep(job.getStreamGraph());
        environments.forEach(environment -> LocalScript.addJars(environment, graph));
        return graph;
    }

    private boolean run(StreamGraph graph) throws Exception {
        try (WorkFolder scratch = WorkFolder.temporary();
                MiniCluster cluster =
                        EmbeddedCluster.startFor(graph, configuration, scratch.path())) {
            CompletableFuture<JobResult> result =
                    cluster.requestJobResult(cluster.submitJob(graph).get().getJobID());
            while (!result.isDone()) {
                if (terminal.awaitStop(POLL)) {
                    return false;
                }
            }
            result.get().toJobExecutionResult(getClass().getClassLoader());
            return true;
        }
    }
}
