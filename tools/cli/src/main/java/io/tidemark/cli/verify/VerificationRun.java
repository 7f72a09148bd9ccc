package io.tidemark.cli.verify;

import io.tidemark.cli.console.Terminal;
import io.tidemark.cli.local.EmbeddedCluster;
import io.tidemark.cli.local.LocalMetrics;
import io.tidemark.cli.local.LocalScript;
import io.tidemark.cli.local.LocalSink;
import io.tidemark.cli.local.WorkFolder;
import io.tidemark.cli.status.Activities;
import io.tidemark.cli.status.Amounts;
import io.tidemark.cli.status.JobFigures;
import io.tidemark.cli.status.TableReport;
import io.tidemark.common.error.ScriptException;
import io.tidemark.common.flink.SourceChains;
import io.tidemark.common.jdbc.TableName;
import io.tidemark.common.plan.Recomputation;
import io.tidemark.common.plan.SiblingScripts;
import io.tidemark.common.runtime.BaseOperator;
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
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.flink.api.common.time.Deadline;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;

/** One recomputation and comparison of all targets, as a job on an embedded cluster. */
final class VerificationRun {
    private static final Duration POLL = Duration.ofMillis(100);

    /** A look that ends sooner needs no progress. */
    private static final Duration QUIET = Duration.ofSeconds(2);

    private final Terminal terminal;
    private final Recomputation recomputation = new Recomputation();
    private final AtomicLong compared = new AtomicLong();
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
        configuration.set(
                PipelineOptions.GLOBAL_JOB_PARAMETERS,
                Map.of(BaseOperator.COUNTS_UNCLOSED, "true"));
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
                                new TargetReport.Target(
                                        result.table().require(TableName.OPTION),
                                        result.table().settings().name(),
                                        result.table().shape().name(),
                                        ""),
                                earlier.isEmpty() ? null : earlier.get(reports.size()));
                report.expectUnclosed(result.tolerances());
                reports.add(report);
                sinks.add(
                        LocalSink.attach(
                                new DataStream<>(
                                        job, CompareOperator.compare(result).getTransformation()),
                                Finding.class,
                                counted(report::add)));
            }
            Map<String, TargetReport> copies = new ConcurrentSkipListMap<>();
            for (Recomputation.MirrorResult mirror : mirrors) {
                sinks.add(
                        LocalSink.attach(
                                new DataStream<>(
                                        job,
                                        MirrorCompareOperator.compare(mirror).getTransformation()),
                                Finding.class,
                                counted(
                                        finding ->
                                                copies.computeIfAbsent(
                                                                finding.table(),
                                                                table ->
                                                                        reportOf(
                                                                                targetOf(
                                                                                        table,
                                                                                        mirror),
                                                                                earlier))
                                                        .add(finding))));
            }
            Optional<Map<String, Object>> accumulators = run(graphOf(job));
            accumulators.ifPresent(all -> reports.forEach(report -> report.addUnclosed(all)));
            return accumulators.map(
                    ended -> Stream.concat(reports.stream(), copies.values().stream()).toList());
        } finally {
            terminal.showUnderWay(List.of());
            sinks.forEach(LocalSink::close);
        }
    }

    private Consumer<Finding> counted(Consumer<Finding> reader) {
        return reader.andThen(finding -> compared.incrementAndGet());
    }

    private static TargetReport.Target targetOf(String title, Recomputation.MirrorResult mirror) {
        String database = mirror.copy().footprint().endpoints().get(0).declared();
        return new TargetReport.Target(
                title, mirror.job(), database, title.substring(database.length() + 1));
    }

    /** No difference in a table that is new since the earlier run is a fault yet. */
    private static TargetReport reportOf(TargetReport.Target target, List<TargetReport> earlier) {
        return new TargetReport(
                target,
                earlier.isEmpty()
                        ? null
                        : earlier.stream()
                                .filter(report -> report.target().equals(target))
                                .findFirst()
                                .orElse(new TargetReport(target, null)));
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

    /** Gives the job's accumulators, or empty after Ctrl-C. */
    private Optional<Map<String, Object>> run(StreamGraph graph) throws Exception {
        try (WorkFolder scratch = WorkFolder.temporary();
                LocalMetrics metrics = new LocalMetrics(graph.getJobID());
                MiniCluster cluster =
                        EmbeddedCluster.startFor(
                                graph, metrics.addTo(configuration), scratch.path())) {
            CompletableFuture<JobResult> result =
                    cluster.requestJobResult(cluster.submitJob(graph).get().getJobID());
            Deadline quiet = Deadline.fromNow(QUIET);
            Activities activities = new Activities();
            while (!result.isDone()) {
                if (terminal.awaitStop(POLL)) {
                    return Optional.empty();
                }
                JobFigures figures = metrics.figures();
                List<String> reading =
                        activities.all("verify", figures, System.currentTimeMillis());
                if (quiet.isOverdue()) {
                    boolean scans = figures.tables().stream().anyMatch(TableReport::scanning);
                    terminal.showUnderWay(
                            scans || compared.get() == 0
                                    ? reading
                                    : List.of(
                                            "verify: "
                                                    + Amounts.count(compared.get(), "row")
                                                    + " compared so far"));
                }
            }
            return Optional.of(
                    result.get()
                            .toJobExecutionResult(getClass().getClassLoader())
                            .getAllAccumulatorResults());
        }
    }
}
