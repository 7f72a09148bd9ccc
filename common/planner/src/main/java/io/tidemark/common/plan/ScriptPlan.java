package io.tidemark.common.plan;

import io.tidemark.common.change.Event;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.changelog.kafka.sink.RejectTopic;
import io.tidemark.common.compatibility.ApplicableRepairs;
import io.tidemark.common.compatibility.Resumption;
import io.tidemark.common.compatibility.SavedOperator;
import io.tidemark.common.compatibility.Savepoint;
import io.tidemark.common.connector.ChangeSource;
import io.tidemark.common.connector.Endpoint;
import io.tidemark.common.connector.Footprint;
import io.tidemark.common.connector.SourceFootprint;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.error.Position;
import io.tidemark.common.error.ScriptException;
import io.tidemark.common.error.Suggestion;
import io.tidemark.common.input.JobContext;
import io.tidemark.common.rejects.Rejects;
import io.tidemark.common.script.Script;
import io.tidemark.common.script.SqlStatement;
import io.tidemark.common.script.SqlText;
import io.tidemark.common.script.Token;
import io.tidemark.common.settings.Settings;
import io.tidemark.common.sql.CatalogEntry;
import io.tidemark.common.sql.ParsedStatement;
import io.tidemark.common.sql.Query;
import io.tidemark.common.sql.SqlSession;
import io.tidemark.common.state.Healing;
import io.tidemark.common.state.ImpliedRebuild;
import io.tidemark.common.state.JobPart;
import io.tidemark.common.state.Mending;
import io.tidemark.common.state.RepairRequests;
import io.tidemark.common.syntax.ForeignSyntax;
import io.tidemark.common.syntax.MirrorStatement;
import io.tidemark.common.syntax.QueryWrite;
import io.tidemark.common.syntax.TimeBucket;
import io.tidemark.common.syntax.TopicStatement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.table.api.ResultKind;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.table.catalog.ResolvedCatalogTable;

/**
 * A script as one Flink job. Planning changes nothing, and connects only to read the catalogs of
 * connected databases.
 *
 * <p>It has two passes. The first reads the statements in order and learns who reads each table and
 * what they need of it. The second adds the operators, since only then is it known which clocks a
 * table keeps and whether it needs a key index.
 */
public final class ScriptPlan {
    /** The result of a {@code SELECT}, for whoever runs the job to show. */
    public record Selection(
            Position position,
            TableShape shape,
            DataStream<Event> changes,
            boolean bounded,
            String uid) {}

    private final Script script;
    private final JobContext job;
    private final String rejectsDestination;
    private final ScriptTables tables;
    private final SqlSession session;
    private final OwnOutputs ownOutputs;
    private final ScriptWrites writes;
    private final ScriptStreams streams;
    private final ScriptTopics topics;
    private final ConnectedDatabases databases;
    private final ScriptMirrors mirrors;
    private final MadeTargets targets;
    private final StandardWindows windows;
    private final Set<String> ownFunctions;
    private final List<Runnable> selects = new ArrayList<>();
    private final List<Selection> selections = new ArrayList<>();
    private final List<TableResult> listings = new ArrayList<>();

    private ScriptPlan(
            Script script,
            Settings settings,
            StreamExecutionEnvironment environment,
            ScriptTables.Inputs inputs,
            SiblingScripts siblings) {
        this.script = script;
        this.job = new JobContext(environment, settings);
        this.rejectsDestination = Rejects.destination(settings, environment.getConfiguration());
        this.tables = new ScriptTables(job, inputs);
        this.session = new SqlSession(job, tables);
        this.ownOutputs = new OwnOutputs(job, script);
        this.writes = new ScriptWrites(job, tables, ownOutputs);
        this.ownFunctions = script.functionNames();
        this.databases = new ConnectedDatabases(script, session, tables, siblings);
        this.targets = new MadeTargets(session, tables, databases);
        this.streams = new ScriptStreams(session, tables, writes, targets, ownFunctions);
        this.windows = new StandardWindows(script, session, streams, ownFunctions);
        this.mirrors = new ScriptMirrors(session, databases);
        this.topics = new ScriptTopics(session, tables, writes, databases, mirrors);
        session.connect(databases);
        session.addOwnFunctions(ownFunctions);
    }

    /** Adds the script's operators to the environment, or throws {@link ScriptException}. */
    public static ScriptPlan of(
            Script script, Settings settings, StreamExecutionEnvironment environment) {
        return of(script, settings, environment, SiblingScripts.NONE);
    }

    /** The same for one of several scripts. */
    public static ScriptPlan of(
            Script script,
            Settings settings,
            StreamExecutionEnvironment environment,
            SiblingScripts siblings) {
        try {
            ScriptPlan plan =
                    firstPass(
                            script,
                            settings,
                            environment,
                            ScriptTables.Inputs.AS_DECLARED,
                            siblings);
            RollUps.demandFit(List.of(plan));
            plan.writes.addToJob();
            plan.mirrors.addToJob();
            plan.selects.forEach(Runnable::run);
            plan.writeRejects();
            return plan;
        } catch (ImpliedRebuild flagsHaveGrown) {
            environment.getTransformations().clear();
            return of(script, settings, environment, siblings);
        }
    }

    /**
     * Makes the first pass. The operators behind one of its {@link #outputs} are added on demand.
     */
    static ScriptPlan firstPass(
            Script script,
            Settings settings,
            StreamExecutionEnvironment environment,
            ScriptTables.Inputs inputs,
            SiblingScripts siblings) {
        ScriptPlan plan = new ScriptPlan(script, settings, environment, inputs, siblings);
        script.statements().forEach(plan::read);
        plan.topics.finish();
        plan.mirrors.finish();
        plan.session.finish();
        siblings.note(
                script,
                () ->
                        Stream.concat(
                                        plan.outputs().stream()
                                                .flatMap(output -> output.topic().stream()),
                                        plan.mirrors.places().stream())
                                .toList());
        return plan;
    }

    List<ScriptWrites.Output> outputs() {
        return writes.outputs();
    }

    List<ScriptMirrors.Mirror> mirrors() {
        return mirrors.all();
    }

    RollUps rollUps() {
        return tables.rollUps();
    }

    JobContext job() {
        return job;
    }

    private void writeRejects() {
        Optional<RejectTopic> topic = RejectTopic.of(job.settings());
        Optional<DataStream<Event>> rejects =
                job.rejects().write(job.settings(), job.environment().getConfiguration());
        if (topic.isPresent() && rejects.isPresent()) {
            job.addPreflight(topic.get());
            topic.get().write(rejects.get());
        }
    }

    private void read(SqlStatement written) {
        try {
            dispatch(
                    ownFunctions.contains(TimeBucket.TIME_BUCKET)
                            ? written
                            : new SqlStatement(TimeBucket.withLengthsAsTexts(written.tokens())));
        } catch (ScriptException e) {
            throw ForeignSyntax.in(written).orElse(e);
        }
    }

    private void dispatch(SqlStatement statement) {
        Optional<MirrorStatement> mirror = MirrorStatement.parse(statement);
        if (mirror.isPresent()) {
            readFlinkSql(mirror.get().creation(), mirror.get().creation());
            mirrors.add(mirror.get());
        } else if (statement.startsWith("CREATE", "STREAM")) {
            streams.add(statement);
        } else if (statement.startsWith("CREATE", "TOPIC")) {
            topics.add(TopicStatement.parse(windows.rewrite(statement)));
        } else if (statement.startsWith("RESET")) {
            throw statement
                    .position()
                    .error(
                            "a script is one job with one value for each setting, so RESET has no"
                                    + " meaning. Remove it and its SET.");
        } else if (!statement.startsWith("SET") && !databases.addPreset(statement)) {
            refuseMisspelt(statement);
            SqlStatement rewritten = windows.rewrite(statement);
            if (QueryWrite.parse(rewritten)
                    .filter(write -> addWrite(write, statement.position()))
                    .isEmpty()) {
                readFlinkSql(rewritten, statement);
            }
        }
    }

    /** Adds a write that needs its target made, or its numbers cast. False for any other. */
    private boolean addWrite(QueryWrite write, Position position) {
        if (targets.lacks(write.target())) {
            writes.addInsertIntoMade(session.parse(targets.declare(write, position)).insert());
            return true;
        }
        Optional<SqlText> cast =
                write.creates()
                        ? Optional.empty()
                        : NarrowingCasts.addTo(write, windows.names(), session, position);
        cast.ifPresent(insert -> writes.addInsert(session.parse(insert).insert(), false));
        return cast.isPresent();
    }

    /**
     * Catches {@code CREATE STREM} and the like. Flink's error would not suggest our statements.
     */
    private static void refuseMisspelt(SqlStatement statement) {
        if (statement.startsWith("CREATE") && statement.tokens().size() > 1) {
            Token kind = statement.tokens().get(1);
            Optional<String> meant =
                    Suggestion.closest(
                            kind.value(), List.of("STREAM", "TOPIC", "TABLE", "VIEW", "DATABASE"));
            if (meant.isPresent() && !kind.is(meant.get())) {
                throw kind.error("syntax error at " + kind + ". Did you mean " + meant.get() + "?");
            }
        }
    }

    private void readFlinkSql(SqlStatement rewritten, SqlStatement statement) {
        SqlText text =
                MetadataColumns.rewrite(rewritten, tables::isOwnConnector, this::connectorOf);
        ParsedStatement parsed = session.parse(text);
        ParsedStatement.Kind kind = parsed.kind();
        if (kind == ParsedStatement.Kind.SELECT) {
            select(parsed.query(), statement.position());
        } else if (kind == ParsedStatement.Kind.CREATE_TABLE_AS) {
            execute(parsed, statement);
            writes.addInsert(parsed.insert(), false);
        } else if (kind == ParsedStatement.Kind.INSERT) {
            writes.addInsert(parsed.insert(), false);
        } else if (kind == ParsedStatement.Kind.OTHER_WRITE
                || Stream.of("EXECUTE", "TRUNCATE", "ANALYZE", "CALL", "COMPILE")
                        .anyMatch(statement::startsWith)) {
            throw statement
                    .position()
                    .error(
                            "this statement would run outside the script's one streaming job. Write"
                                    + " with INSERT INTO, CREATE STREAM or CREATE TOPIC.");
        } else {
            execute(parsed, statement);
        }
    }

    private Optional<String> connectorOf(List<Token> table) {
        return session.find(session.qualify(table))
                .map(found -> found.definition().getOptions().get("connector"));
    }

    private void execute(ParsedStatement parsed, SqlStatement statement) {
        TableResult result = parsed.execute();
        if (parsed.created().isPresent()) {
            CatalogEntry table = session.find(parsed.created().get()).orElseThrow();
            session.learn(table.id(), table.schema().getColumnNames());
            databases.demandUnread(table.id(), statement.tokens().get(0));
            tables.declare(
                    table,
                    table.definition() instanceof ResolvedCatalogTable
                            ? databases.withDefaults(table.id(), statement.tokens())
                            : statement);
        } else if (statement.startsWith("CREATE", "DATABASE")) {
            databases.add(statement);
        } else if (statement.startsWith("ADD", "JAR")) {
            tables.expectForeignConnectors();
        } else if (result.getResultKind() == ResultKind.SUCCESS_WITH_CONTENT) {
            listings.add(result);
        }
    }

    private void select(Query query, Position position) {
        query.noteUse();
        query.demandBeforeImages();
        String uid = job.uid("select", "result");
        TableShape shape = new TableShape("result", query.rowType(), List.of());
        // A SELECT has no target to repair, so a repair flag may make it print all rows again.
        repairs().noteStartingOver(uid, query.rowWise().isPresent());
        selects.add(
                () ->
                        query.rowWise()
                                .map(Query.RowWise::input)
                                .filter(input -> input.startsOver().isPresent())
                                .ifPresent(input -> input.restateTo(uid)));
        selects.add(
                () -> {
                    boolean bounded = query.isBounded();
                    TableShape shown = bounded ? shape.withKey(query.retractionKey()) : shape;
                    selections.add(
                            new Selection(
                                    position, shown, query.changes(shape, uid), bounded, uid));
                });
    }

    /**
     * Connects to every server that the job will use, and checks it. Throws {@link
     * NonRecoverableException} if the job cannot work there.
     */
    public void preflight(Consumer<String> warnings) {
        if (job.settings().get(Settings.PREFLIGHT)) {
            job.preflights().forEach(check -> check.preflight(warnings));
        }
    }

    /**
     * For a start without state, after the {@link #preflight}. If a healing is due, the script must
     * be planned again with it.
     */
    public Healing findHealing(Consumer<String> warnings) {
        return healsWithoutState() ? ownOutputs.findHealing(warnings) : Healing.NONE;
    }

    public boolean healsWithoutState() {
        return ownOutputs.healsWithoutState();
    }

    /**
     * The same, for a start from a savepoint: finds the topics that must be read again, and can.
     */
    public Healing findHealing(Savepoint savepoint, Consumer<String> warnings) {
        if (repairs().hasFlags() || !job.settings().get(Settings.PREFLIGHT)) {
            return Healing.NONE;
        }
        var lists = savepoint.lists();
        List<String> tables = new ArrayList<>();
        Set<String> streams = new TreeSet<>();
        job.sources()
                .forEach(
                        (uid, source) -> {
                            ChangeSource.SavedLists saved =
                                    (end, state) -> lists.apply(uid + end, state);
                            if (!source.mustStartOver(saved)) {
                                return;
                            }
                            JobPart table = JobPart.of(uid).orElseThrow();
                            Optional<List<String>> rebuilt =
                                    streamsToRebuild(table, source.hasSparedIndex(saved));
                            String loss =
                                    "the topic of "
                                            + table
                                            + " has lost messages that this job needs, but can give"
                                            + " the whole table.";
                            if (rebuilt.isEmpty()) {
                                return;
                            } else if (rebuilt.get().stream()
                                            .allMatch(repairs()::allowsImpliedRebuild)
                                    && ownOutputs.areAllFrom(uid, rebuilt.get())) {
                                warnings.accept(loss);
                                tables.add(table.name());
                                streams.addAll(rebuilt.get());
                            } else if (!rebuilt.get().isEmpty()) {
                                throw new NonRecoverableException(
                                        "%s The job has kept no copy of its rows, so start it with --resnapshot %s --rebuild %s."
                                                .formatted(
                                                        loss,
                                                        table.flagName(),
                                                        String.join(" --rebuild ", rebuilt.get())));
                            }
                        });
        return Healing.ofTables(tables, streams);
    }

    /** Those that must be rebuilt if a table is read again. Empty if that cannot be done. */
    private Optional<List<String>> streamsToRebuild(JobPart table, boolean hasSparedIndex) {
        StreamGraph graph = job.environment().getStreamGraph(false);
        if (hasSparedIndex) {
            return ApplicableRepairs.toRestateReaders(table, graph, repairs());
        }
        return ApplicableRepairs.canResnapshot(table, graph, repairs())
                ? Optional.of(List.of())
                : Optional.empty();
    }

    /** What a start from this state must do beside restoring it. */
    public Healing findResumption(List<SavedOperator> saved) {
        return Resumption.of(
                saved,
                job.environment().getStreamGraph(false),
                windows.ofTableFunctions(),
                repairs());
    }

    /** What the job's sources and sinks have outside it. */
    public List<Footprint> footprints() {
        return job.footprints();
    }

    public List<Endpoint> endpoints() {
        return footprints().stream()
                .flatMap(footprint -> footprint.endpoints().stream())
                .distinct()
                .toList();
    }

    /** Those of its captured tables. */
    public List<SourceFootprint> sourceFootprints() {
        return footprints().stream()
                .filter(SourceFootprint.class::isInstance)
                .map(SourceFootprint.class::cast)
                .toList();
    }

    /** The folder of its rejects, if they go to one. */
    public Optional<String> rejectsFolder() {
        return Rejects.folder(job.settings(), job.environment().getConfiguration());
    }

    /**
     * How to start the job again so that it mends these of its sinks and topics. It connects, and
     * throws {@link NonRecoverableException} if that could lose rows. Empty for a mirror that only
     * the writer of its topic can mend.
     *
     * @param outputs as the script names them
     * @param tables the faulty ones, of a mirror by their own names, each with whether it has rows
     *     too many
     */
    public Optional<Mending> mendingOf(Set<String> outputs, Map<String, Boolean> tables) {
        return new MendingSearch(job, ownOutputs, mirrors.all()).find(outputs, tables);
    }

    /** Refuses a script that would start no job. */
    public void demandWork() {
        if (!hasWork()) {
            throw new ScriptException(
                    script.file()
                            + ": nothing to run. Add an INSERT, a SELECT, a CREATE TOPIC, or a"
                            + " stream INTO a declared table.");
        }
    }

    public boolean hasWork() {
        return !job.environment().getTransformations().isEmpty() || !selections.isEmpty();
    }

    public RepairRequests repairs() {
        return job.settings().repairs();
    }

    public List<Selection> selections() {
        return List.copyOf(selections);
    }

    /** The answers to {@code SHOW}, {@code DESCRIBE} and {@code EXPLAIN}. */
    public List<TableResult> listings() {
        return List.copyOf(listings);
    }

    public List<String> warnings() {
        return job.warnings();
    }

    /** What is worth knowing about the script, but is no fault. */
    public List<String> notes() {
        return streams.notes();
    }

    /** Where rejects go, for messages. */
    public String rejectsDestination() {
        return rejectsDestination;
    }
}
