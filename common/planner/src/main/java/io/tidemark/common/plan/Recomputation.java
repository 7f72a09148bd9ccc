package io.tidemark.common.plan;

import io.tidemark.common.change.Event;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.changelog.InMemoryTopic;
import io.tidemark.common.connector.ChangeSource;
import io.tidemark.common.connector.Connector;
import io.tidemark.common.connector.DeclaredTable;
import io.tidemark.common.connector.MirrorSink;
import io.tidemark.common.connector.MirrorSource;
import io.tidemark.common.error.ScriptException;
import io.tidemark.common.flink.Bounds;
import io.tidemark.common.input.ConnectorInput;
import io.tidemark.common.input.JobContext;
import io.tidemark.common.input.Tolerance;
import io.tidemark.common.script.Script;
import io.tidemark.common.settings.Settings;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;

/**
 * Plans the scripts of a pipeline for {@code verify}: as one job, which reads each source once and
 * writes nothing. It needs a parallelism of 1.
 */
public final class Recomputation {
    /**
     * What the scripts give for a table.
     *
     * @param unrepeatable the METADATA columns upstream, such as a commit time, that a new read
     *     cannot reproduce
     * @param rejects those of all operators ahead of it
     * @param histories of its sources, in which a rejected message may have been replaced since
     */
    public record Result(
            DeclaredTable table,
            DataStream<Event> changes,
            List<Tolerance> tolerances,
            Set<String> unrepeatable,
            List<DataStream<Event>> rejects,
            List<History> histories) {}

    /** All messages of a table with a key. */
    public record History(TableShape table, DataStream<Event> messages) {}

    /** The rows that a whole database has now, and its copy. */
    public record MirrorResult(String job, MirrorSink copy, DataStream<Event> events) {}

    private record Source(
            DeclaredTable table, ChangeSource read, boolean skipsHistory, JobContext job) {}

    private final List<ScriptPlan> plans = new ArrayList<>();
    private final List<InMemoryTopic.Writer> writers = new ArrayList<>();
    private final Map<ConnectorInput, Source> sources = new LinkedHashMap<>();

    /** Each script needs an environment of its own, for its settings. */
    public void add(
            Script script,
            Settings settings,
            StreamExecutionEnvironment environment,
            SiblingScripts siblings) {
        ScriptPlan plan =
                ScriptPlan.firstPass(script, settings, environment, this::inputOf, siblings);
        plans.add(plan);
        for (ScriptWrites.Output output : plan.outputs()) {
            output.topic()
                    .ifPresent(
                            place ->
                                    writers.add(
                                            new InMemoryTopic.Writer(
                                                    place,
                                                    new Once(place.topic(), output.changes()))));
        }
    }

    private ConnectorInput inputOf(DeclaredTable table, Connector connector, JobContext job) {
        Function<DeclaredTable, ChangeSource> once =
                declared ->
                        InMemoryTopic.replace(
                                connector.source(
                                        declared.withOptions(connector.optionsToReadOnce())),
                                writers);
        ChangeSource read = once.apply(table);
        ConnectorInput input = new ConnectorInput(table, once, job);
        sources.put(input, new Source(table, read, connector.source(table).skipsHistory(), job));
        return input;
    }

    /**
     * Adds the operators behind each table of a connector, and checks the servers that they read.
     * Called once.
     */
    public List<Result> resultsFor(String connector, Consumer<String> warnings) {
        RollUps.demandFit(plans);
        List<Result> results = new ArrayList<>();
        for (ScriptPlan plan : plans) {
            for (ScriptWrites.Output output : plan.outputs()) {
                DeclaredTable table = output.table();
                if (table != null && connector.equals(table.options().get("connector"))) {
                    results.add(resultOf(table, output.changes().get(), plan.job()));
                }
            }
        }
        plans.forEach(plan -> plan.preflight(warnings));
        return results;
    }

    /** Adds the operators that read each database of which the scripts keep a copy. Called once. */
    public List<MirrorResult> mirrors(Consumer<String> warnings) {
        List<MirrorResult> results = new ArrayList<>();
        for (ScriptPlan plan : plans) {
            for (ScriptMirrors.Mirror mirror : plan.mirrors()) {
                if (mirror.topic() == null) {
                    MirrorSource source = firstSourceOf(mirror);
                    source.preflight(warnings);
                    results.add(
                            new MirrorResult(
                                    plan.job().name(),
                                    mirror.sink(),
                                    source.read(
                                            plan.job().environment(),
                                            plan.job().rejects(),
                                            mirror.uid())));
                }
            }
        }
        return results;
    }

    private MirrorSource firstSourceOf(ScriptMirrors.Mirror copy) {
        String topic = copy.source().topicName().orElse("");
        return Stream.concat(
                        Stream.of(copy),
                        plans.stream()
                                .flatMap(plan -> plan.mirrors().stream())
                                .filter(writer -> topic.equals(writer.topic())))
                .flatMap(mirror -> mirror.source().once().stream())
                .findFirst()
                .orElseThrow(
                        () ->
                                copy.position()
                                        .error(
                                                "this copy is compared with the database behind topic '%s'. Name the script that writes that topic too."
                                                        .formatted(topic)));
    }

    private Result resultOf(DeclaredTable table, DataStream<Event> changes, JobContext job) {
        if (!Bounds.ends(changes.getTransformation())) {
            throw table.error(
                    "connector",
                    "it is computed from a table of one of Flink's connectors that never ends. Make"
                            + " that table bounded, as 'scan.bounded.mode' does for Kafka.");
        }
        List<Transformation<?>> operators = changes.getTransformation().getTransitivePredecessors();
        List<Tolerance> tolerances = new ArrayList<>();
        plans.forEach(
                plan ->
                        operators.forEach(
                                operator -> tolerances.addAll(plan.job().tolerancesOf(operator))));
        List<DataStream<Event>> rejects =
                plans.stream()
                        .flatMap(
                                plan ->
                                        operators.stream()
                                                .distinct()
                                                .flatMap(
                                                        operator ->
                                                                plan
                                                                        .job()
                                                                        .rejects()
                                                                        .from(operator)
                                                                        .stream()))
                        .toList();
        List<History> histories = new ArrayList<>();
        Set<String> unrepeatable = new HashSet<>();
        sources.forEach(
                (input, source) -> {
                    if (!input.isInJob() || !operators.contains(input.addToJob())) {
                        return;
                    }
                    source.table().metadata().entrySet().stream()
                            .filter(column -> !column.getValue().namesShard())
                            .forEach(column -> unrepeatable.add(column.getKey()));
                    // A change keeps the position of its first message through the later jobs.
                    if (!(source.read() instanceof InMemoryTopic hop && hop.isWritten())) {
                        input.history()
                                .ifPresent(
                                        messages ->
                                                histories.add(
                                                        new History(input.shape(), messages)));
                    }
                    if (source.skipsHistory()) {
                        tolerances.add(
                                Tolerance.always(
                                        "'startup' = 'latest' in table '"
                                                + input.shape().name()
                                                + "'"));
                    }
                    // The running job's watermark may trail ours: it waits for its slowest
                    // partition.
                    if (source.job() == job
                            && source.read() instanceof InMemoryTopic hop
                            && tolerances.stream()
                                    .anyMatch(
                                            tolerance -> tolerance.span() == Tolerance.Span.FROM)) {
                        hop.publishedWatermark(job.environment())
                                .map(Tolerance::fromWatermark)
                                .ifPresent(tolerances::add);
                    }
                });
        return new Result(table, changes, tolerances, unrepeatable, rejects, histories);
    }

    /** Adds a topic's writer to the job when its first reader asks, and detects a cycle. */
    private static final class Once implements Supplier<DataStream<Event>> {
        private final String topic;
        private final Supplier<DataStream<Event>> build;
        private boolean begun;
        private @Nullable DataStream<Event> changes;

        Once(String topic, Supplier<DataStream<Event>> build) {
            this.topic = topic;
            this.build = build;
        }

        @Override
        public DataStream<Event> get() {
            if (changes == null) {
                if (begun) {
                    throw new ScriptException(
                            "topic '"
                                    + topic
                                    + "' is computed from itself, so it has no one right answer."
                                    + " Leave out the script that writes it, to take the topic as"
                                    + " it is.");
                }
                begun = true;
                changes = build.get();
            }
            return changes;
        }
    }
}
