package io.tidemark.cli.local;

import io.tidemark.common.change.NetworkTypeSerializer;
import io.tidemark.common.compatibility.ApplicableRepairs;
import io.tidemark.common.compatibility.SavedOperator;
import io.tidemark.common.compatibility.Savepoint;
import io.tidemark.common.compatibility.StateCompatibility;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.error.ScriptException;
import io.tidemark.common.flink.Bounds;
import io.tidemark.common.flink.SideOutputs;
import io.tidemark.common.flink.SourceChains;
import io.tidemark.common.plan.ScriptPlan;
import io.tidemark.common.plan.SiblingScripts;
import io.tidemark.common.script.Script;
import io.tidemark.common.script.Secrets;
import io.tidemark.common.script.Variables;
import io.tidemark.common.settings.JobConfiguration;
import io.tidemark.common.settings.Settings;
import io.tidemark.common.state.Healing;
import io.tidemark.common.state.Mending;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.ExternalizedCheckpointRetention;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.jspecify.annotations.Nullable;

/** A script that has been planned for a local run. */
public final class LocalScript {
    private static final int READS_OF_LIVE_STATE = 5;

    private final String name;
    private final String fileName;
    private final boolean hasDefaultInterval;
    private boolean ends;
    private final Configuration configuration;
    private final StreamExecutionEnvironment environment;
    private final ScriptPlan plan;
    private final @Nullable SavedState state;
    private final SiblingScripts siblings;
    private final Function<Healing, LocalScript> replanner;
    private final Supplier<LocalScript> withoutFlags;

    private LocalScript(
            Script script,
            Supplier<Settings> read,
            Healing healing,
            @Nullable Path stateRoot,
            SiblingScripts siblings) {
        this.siblings = siblings;
        Settings settings = read.get();
        settings.repairs().heal(healing);
        this.replanner = due -> new LocalScript(script, read, due, stateRoot, siblings);
        Supplier<Settings> readWithoutFlags =
                () -> {
                    Settings plain = read.get();
                    plain.repairs().forgetFlags();
                    return plain;
                };
        this.withoutFlags =
                () -> new LocalScript(script, readWithoutFlags, Healing.NONE, stateRoot, siblings);
        this.name = settings.name();
        this.fileName = script.baseName();
        this.hasDefaultInterval =
                !settings.flink().contains(CheckpointingOptions.CHECKPOINTING_INTERVAL);
        this.state = stateRoot == null ? null : SavedState.of(stateRoot, name);
        this.configuration = JobConfiguration.of(localDefaults(), settings);
        if (state != null) {
            configuration.set(CheckpointingOptions.CHECKPOINTS_DIRECTORY, state.checkpoints());
            configuration.set(
                    CheckpointingOptions.EXTERNALIZED_CHECKPOINT_RETENTION,
                    ExternalizedCheckpointRetention.RETAIN_ON_CANCELLATION);
        }
        this.environment = new StreamExecutionEnvironment(configuration);
        this.plan = ScriptPlan.of(script, settings, environment, siblings);
    }

    /**
     * Changes nothing, and connects only to connected databases. Throws {@link ScriptException}.
     */
    public static LocalScript plan(
            Path file, Map<String, String> definitions, @Nullable Path stateRoot, Secrets secrets) {
        return plan(file, definitions, stateRoot, secrets, SiblingScripts.NONE);
    }

    /** The same for one of several scripts. */
    public static LocalScript plan(
            Path file,
            Map<String, String> definitions,
            @Nullable Path stateRoot,
            Secrets secrets,
            SiblingScripts siblings) {
        Script script = Script.read(file, definitions, secrets);
        return new LocalScript(
                script,
                () -> settingsOf(script, Map.of(), definitions, secrets),
                Healing.NONE,
                stateRoot,
                siblings);
    }

    /** The name of a script's job. It connects to nothing. */
    public static String nameOf(Path file, Map<String, String> definitions, Secrets secrets) {
        Script script =
                Script.parse(
                        file.toString(),
                        Script.textOf(file),
                        Variables.foreseen(definitions, secrets),
                        secrets);
        String key = Settings.NAME.key();
        String written =
                script.setting(key)
                        .map(setting -> setting.value().value())
                        .orElse(script.baseName());
        // Only the name's own variables need to be set.
        return Variables.isKnown(written)
                ? definitions.getOrDefault(key, written)
                : settingsOf(
                                Script.read(file, definitions, secrets),
                                Map.of(),
                                definitions,
                                secrets)
                        .name();
    }

    /** Plans scripts that see each other's topics. */
    public static List<LocalScript> planAll(
            List<Path> files,
            Map<String, String> definitions,
            @Nullable Path stateRoot,
            Secrets secrets) {
        SiblingScripts siblings = siblingsOf(files, definitions, secrets);
        return files.stream()
                .map(file -> plan(file, definitions, stateRoot, secrets, siblings))
                .toList();
    }

    /** Leaves out a script that cannot be read. */
    public static SiblingScripts siblingsOf(
            List<Path> files, Map<String, String> definitions, Secrets secrets) {
        List<Script> scripts = new ArrayList<>();
        for (Path file : files) {
            try {
                scripts.add(Script.read(file, definitions, secrets));
            } catch (ScriptException reportedInItsTurn) {
                // Its own plan says what is wrong with it.
            }
        }
        return new SiblingScripts(
                scripts,
                script -> settingsOf(script, Map.of(), definitions, secrets),
                localDefaults());
    }

    private static Settings settingsOf(
            Script script,
            Map<String, String> defaults,
            Map<String, String> definitions,
            Secrets secrets) {
        Settings settings = Settings.of(script, defaults, definitions);
        settings.noteSecrets(secrets);
        return settings;
    }

    public static Configuration localDefaults() {
        return new Configuration()
                .set(CoreOptions.DEFAULT_PARALLELISM, 1)
                .set(CheckpointingOptions.CHECKPOINTING_INTERVAL, Duration.ofSeconds(1))
                .set(
                        RestartStrategyOptions.RESTART_STRATEGY_EXPONENTIAL_DELAY_MAX_BACKOFF,
                        Duration.ofSeconds(10))
                .set(TaskManagerOptions.MANAGED_MEMORY_SIZE, MemorySize.ofMebiBytes(256));
    }

    public String name() {
        return name;
    }

    public ScriptPlan plan() {
        return plan;
    }

    /** Whether all its input ends. */
    public boolean ends() {
        return environment.getTransformations().stream().allMatch(Bounds::ends);
    }

    /**
     * Whether it needs few checkpoints while nothing happens. Flink's own connectors do not tell
     * when something does.
     */
    boolean mayIdle(StreamGraph graph) {
        return hasDefaultInterval
                && graph.getSourceIDs().stream()
                        .map(graph::getStreamNode)
                        .allMatch(
                                source ->
                                        source.getTypeSerializerOut()
                                                instanceof NetworkTypeSerializer)
                && !ends;
    }

    public boolean isResumable() {
        return state != null;
    }

    /** Refuses the repair flags that need saved state, if the job has none. */
    public void demandFlagsFitFreshStart() throws IOException {
        if (newestState().isEmpty()) {
            ApplicableRepairs.demandFitWithoutState(
                    environment.getStreamGraph(false), plan.repairs());
        }
    }

    private Optional<Path> newestState() throws IOException {
        return state == null || !Files.isDirectory(state.folder())
                ? Optional.empty()
                : state.newest();
    }

    /**
     * This script, or the same with the healing that its outputs need, or that its state has begun.
     */
    LocalScript healed(Consumer<String> warnings) throws IOException {
        Optional<Path> saved = newestState();
        Consumer<String> named = warning -> warnings.accept(name + ": " + warning);
        if (saved.isEmpty()) {
            return with(plan.findHealing(named));
        }
        Savepoint savepoint = new Savepoint("file://" + saved.get());
        Healing begun = plan.findResumption(savepoint.operators());
        return with(
                begun.repairs()
                        ? begun
                        : plan.findHealing(savepoint, named).keepingFlinkJoins(begun.flinkJoins()));
    }

    private LocalScript with(Healing healing) {
        return healing.isDue() ? replanner.apply(healing) : this;
    }

    /** The same script with a new plan, since a job uses its plan up. */
    LocalScript again() {
        return replanner.apply(Healing.NONE);
    }

    /** A new plan that starts without state, and compares its outputs. */
    LocalScript afresh() {
        LocalScript plain = withoutFlags.get();
        if (!plain.plan.healsWithoutState()) {
            throw new NonRecoverableException(Mending.SETTINGS_FORBID);
        }
        return plain.with(plain.plan.findHealing(warning -> {}));
    }

    /** A new plan that mends its outputs, from the saved state. */
    LocalScript mending(Mending mending) throws IOException {
        Savepoint savepoint = new Savepoint("file://" + newestState().orElseThrow());
        return replanner.apply(
                mending.toHealing()
                        .keepingFlinkJoins(
                                again().plan.findResumption(savepoint.operators()).flinkJoins()));
    }

    Optional<SavedState> state() {
        return Optional.ofNullable(state);
    }

    Configuration configuration() {
        return new Configuration(configuration);
    }

    /**
     * Whether this script can take over the state of an older script, a savepoint, or a {@code
     * --state} folder.
     */
    public StateCompatibility against(
            String earlier, Map<String, String> definitions, Secrets secrets) throws IOException {
        plan.demandWork();
        List<SavedOperator> saved = savedBy(earlier, definitions, secrets);
        LocalScript resumed = with(plan.findResumption(saved));
        return new StateCompatibility(
                saved, resumed.environment.getStreamGraph(false), name, resumed.plan.repairs());
    }

    private List<SavedOperator> savedBy(
            String earlier, Map<String, String> definitions, Secrets secrets) throws IOException {
        if (earlier.matches("[a-z][a-z0-9]+:/.*")) {
            return new Savepoint(earlier).operators();
        }
        Path path = Path.of(earlier).toAbsolutePath();
        if (!Files.isDirectory(path) && !path.endsWith(SavedState.METADATA)) {
            Script script = Script.read(Path.of(earlier), definitions, secrets);
            // A copy under another file name is still the same job, unless it sets a name.
            Map<String, String> named = Map.of(Settings.NAME.key(), fileName);
            LocalScript old =
                    new LocalScript(
                            script,
                            () -> settingsOf(script, named, definitions, secrets),
                            Healing.NONE,
                            null,
                            siblings);
            old.plan.demandWork();
            return SavedOperator.allOf(old.environment.getStreamGraph());
        }
        SavedState own = SavedState.of(path, name);
        for (int attempt = 1; ; attempt++) {
            try {
                Path saved = Files.isDirectory(own.folder()) ? own.newest().orElse(path) : path;
                return new Savepoint("file://" + saved).operators();
            } catch (NonRecoverableException | UncheckedIOException e) {
                // A job that runs replaces its checkpoint every second.
                if (attempt == READS_OF_LIVE_STATE || !WorkFolder.isLocked(own.folder())) {
                    throw e;
                }
            }
        }
    }

    /** Builds the job. Without {@code --state}, its checkpoints go to the scratch folder. */
    StreamGraph toGraph(Path scratch) {
        Configuration more = new Configuration();
        if (!configuration.contains(CheckpointingOptions.CHECKPOINTS_DIRECTORY)) {
            more.set(
                    CheckpointingOptions.CHECKPOINTS_DIRECTORY,
                    new SavedState(scratch).checkpoints());
        }
        // Building the graph takes the operators out of the environment.
        ends = ends();
        if (ends) {
            // Someone waits for this job to end, and had better hear of a failure at once.
            more.set(RestartStrategyOptions.RESTART_STRATEGY, "none");
        }
        environment.configure(more);
        StreamGraph graph = SourceChains.keep(environment.getStreamGraph());
        SideOutputs.flushRarely(graph);
        addJars(environment, graph);
        return graph;
    }

    /** Adds the jars of the script's {@code ADD JAR} statements to its job. */
    public static void addJars(StreamExecutionEnvironment environment, StreamGraph graph) {
        environment
                .getConfiguration()
                .getOptional(PipelineOptions.JARS)
                .orElse(List.of())
                .forEach(jar -> graph.addJar(new org.apache.flink.core.fs.Path(URI.create(jar))));
    }
}
