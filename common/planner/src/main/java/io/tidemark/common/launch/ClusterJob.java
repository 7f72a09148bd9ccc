package io.tidemark.common.launch;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.compatibility.ApplicableRepairs;
import io.tidemark.common.compatibility.SavedOperator;
import io.tidemark.common.compatibility.Savepoint;
import io.tidemark.common.compatibility.StateCompatibility;
import io.tidemark.common.error.Causes;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.error.ScriptException;
import io.tidemark.common.error.UnpublishedTopicException;
import io.tidemark.common.flink.SourceChains;
import io.tidemark.common.plan.ScriptPlan;
import io.tidemark.common.plan.SiblingScripts;
import io.tidemark.common.script.Script;
import io.tidemark.common.script.Secrets;
import io.tidemark.common.script.Variables;
import io.tidemark.common.settings.JobConfiguration;
import io.tidemark.common.settings.Settings;
import io.tidemark.common.state.Healing;
import io.tidemark.common.state.RepairRequests;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;

/** The main class behind {@code flink run JAR SCRIPT [OPTION]...}, and behind {@code submit}. */
public final class ClusterJob {
    private final StreamExecutionEnvironment environment;
    private final JobArguments arguments;
    private final Secrets secrets;
    private SiblingScripts siblings = SiblingScripts.NONE;
    private final List<String> warnings = new ArrayList<>();

    private ClusterJob(
            StreamExecutionEnvironment environment, JobArguments arguments, Secrets secrets) {
        this.environment = environment;
        this.arguments = arguments;
        this.secrets = secrets;
    }

    public static void main(String[] args) throws Exception {
        Secrets secrets = new Secrets();
        StreamExecutionEnvironment environment =
                StreamExecutionEnvironment.getExecutionEnvironment();
        StreamGraph graph;
        try {
            graph = new ClusterJob(environment, JobArguments.parse(args), secrets).awaitPlan();
        } catch (RuntimeException e) {
            // No cause and no stack of our own: Flink shows whatever we throw to everyone.
            Failure failure = Failure.logged(e, secrets);
            throw failure.status() == 2
                    ? new ScriptException(failure.message())
                    : new NonRecoverableException(failure.message());
        }
        environment.execute(graph);
    }

    private record Source(Script script, Settings settings) {}

    private Source read(JobArguments from, Configuration cluster) {
        Script script =
                Script.parse(
                        from.file(),
                        from.text(),
                        Variables.here(from.definitions(), cluster.toMap(), secrets),
                        secrets);
        Settings settings = Settings.of(script, cluster.toMap(), from.definitions());
        settings.noteSecrets(secrets);
        return new Source(script, settings);
    }

    /** A submission is planned inside the JobManager, so there its client does the waiting. */
    private StreamGraph awaitPlan() {
        Configuration cluster = Configuration.fromMap(environment.getConfiguration().toMap());
        Map<Script, Settings> others = new LinkedHashMap<>();
        arguments.siblings().stream()
                .map(other -> read(JobArguments.of(other), cluster))
                .forEach(other -> others.put(other.script(), other.settings()));
        siblings =
                new SiblingScripts(
                        List.copyOf(others.keySet()),
                        script -> requireNonNull(others.get(script)),
                        cluster);
        if (arguments.submission() != null) {
            return plan(cluster);
        }
        return UnpublishedTopicException.await(
                        () -> plan(cluster),
                        this::warn,
                        pause -> {
                            LockSupport.parkNanos(pause.toNanos());
                            return !Thread.currentThread().isInterrupted();
                        })
                .orElseThrow(
                        () ->
                                new NonRecoverableException(
                                        "the job was stopped while it waited for a topic."));
    }

    private StreamGraph plan(Configuration cluster) {
        Source source = read(arguments, cluster);
        Settings settings = source.settings();
        Configuration configuration = JobConfiguration.of(cluster, settings);
        environment.configure(configuration);
        ScriptPlan plan = ScriptPlan.of(source.script(), settings, environment, siblings);
        demandFit(plan, settings);
        plan.warnings().forEach(this::warn);
        warnOfSetup(configuration);
        Optional<List<SavedOperator>> saved = earlierState(cluster, configuration);
        Healing begun = saved.map(plan::findResumption).orElse(Healing.NONE);
        saved.ifPresent(operators -> apply(operators, begun, settings, cluster));
        boolean hasState =
                arguments.running() != null
                        || configuration.contains(StateRecoveryOptions.SAVEPOINT_PATH);
        if (!hasState) {
            ApplicableRepairs.demandFitWithoutState(
                    environment.getStreamGraph(false), settings.repairs());
        }
        plan.preflight(this::warn);
        if (!hasState) {
            planAgain(plan.findHealing(this::warn), settings, cluster);
        } else if (saved.isPresent() && arguments.running() == null && !begun.repairs()) {
            Savepoint savepoint =
                    new Savepoint(configuration.get(StateRecoveryOptions.SAVEPOINT_PATH));
            savepoint.demandBackend(configuration);
            Healing due = plan.findHealing(savepoint, this::warn);
            if (due.isDue()) {
                apply(saved.get(), due.keepingFlinkJoins(begun.flinkJoins()), settings, cluster);
            }
        }

        Submission submission = arguments.submission();
        environment.configure(
                new Configuration()
                        .set(
                                PipelineOptions.GLOBAL_JOB_PARAMETERS,
                                JobLabels.of(
                                        settings.name(),
                                        plan,
                                        configuration,
                                        submission,
                                        warnings)));
        StreamGraph graph = SourceChains.keep(environment.getStreamGraph());
        graph.setJobName(configuration.get(PipelineOptions.NAME));
        return graph;
    }

    /** Replaces the environment's operators if a healing is due. Returns the plan's repairs. */
    private RepairRequests planAgain(Healing healing, Settings first, Configuration cluster) {
        if (!healing.isDue()) {
            return first.repairs();
        }
        var unused = environment.getStreamGraph(true);
        Source source = read(arguments, cluster);
        source.settings().repairs().heal(healing);
        return ScriptPlan.of(source.script(), source.settings(), environment, siblings).repairs();
    }

    private Optional<List<SavedOperator>> earlierState(
            Configuration cluster, Configuration configuration) {
        Submission running = arguments.running();
        try {
            return running != null
                    ? Optional.of(operatorsOf(read(JobArguments.of(running), cluster), cluster))
                    : configuration
                            .getOptional(StateRecoveryOptions.SAVEPOINT_PATH)
                            .map(path -> new Savepoint(path).operators());
        } catch (NonRecoverableException | ScriptException e) {
            if (running == null && arguments.submission() != null) {
                throw e;
            }
            // The old script may have lost a variable, a client may not see the cluster's files,
            // and a JobManager that recovers no longer needs the savepoint. The operators still
            // check their own state.
            warn("the earlier state was not checked: " + Causes.describe(e));
            return Optional.empty();
        }
    }

    private static List<SavedOperator> operatorsOf(Source source, Configuration cluster) {
        StreamExecutionEnvironment apart =
                new StreamExecutionEnvironment(JobConfiguration.of(cluster, source.settings()));
        ScriptPlan.of(source.script(), source.settings(), apart);
        return SavedOperator.allOf(apart.getStreamGraph());
    }

    private void apply(
            List<SavedOperator> saved, Healing healing, Settings settings, Configuration cluster) {
        RepairRequests repairs = planAgain(healing, settings, cluster);
        StateCompatibility compatibility =
                new StateCompatibility(
                        saved, environment.getStreamGraph(false), settings.name(), repairs);
        compatibility.demandFit();
        compatibility.changes().forEach(this::warn);
        if (compatibility.leavesState()) {
            environment.configure(
                    new Configuration()
                            .set(StateRecoveryOptions.SAVEPOINT_IGNORE_UNCLAIMED_STATE, true));
        }
    }

    private void demandFit(ScriptPlan plan, Settings settings) {
        if (!plan.selections().isEmpty()) {
            throw plan.selections()
                    .get(0)
                    .position()
                    .error(
                            "a cluster has nowhere to print a SELECT. Write it with INSERT INTO, or"
                                    + " use 'tidemark run'.");
        }
        plan.demandWork();
        RepairRequests.demandKnown(List.of(plan.repairs()));
        Submission submission = arguments.submission();
        if (submission != null && !submission.name().equals(settings.name())) {
            throw settings.error(
                    Settings.NAME.key(),
                    "the cluster's variables make the job's name '%s', and yours make it '%s'. Pass the variables of the name by -D."
                            .formatted(settings.name(), submission.name()));
        }
    }

    private void warnOfSetup(Configuration configuration) {
        if (!configuration.contains(CheckpointingOptions.CHECKPOINTS_DIRECTORY)) {
            warn(
                    "checkpoints are kept in the JobManager's memory, which holds little. Set '"
                            + CheckpointingOptions.CHECKPOINTS_DIRECTORY.key()
                            + "'.");
        }
        arguments
                .definitions()
                .forEach(
                        (key, value) -> {
                            if (!Secrets.certainIn(key, value).isEmpty()) {
                                warn(
                                        "-D "
                                                + key
                                                + " holds a secret, and Flink may show a job's"
                                                + " arguments. Pass it in the environment, or in a"
                                                + " file under '"
                                                + Variables.SECRETS_PATH
                                                + "'.");
                            }
                        });
    }

    private void warn(String warning) {
        warnings.add(secrets.hideInOurs(warning));
        System.err.println("warning: " + secrets.hideInOurs(warning));
    }
}
