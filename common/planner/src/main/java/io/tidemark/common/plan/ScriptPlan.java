package io.tidemark.common.plan;

import io.tidemark.common.change.Event;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.changelog.kafka.sink.RejectTopic;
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
import io.tidemark.common.sql.Query;
import io.tidemark.common.sql.SqlSession;
import io.tidemark.common.state.RepairRequests;
import io.tidemark.common.syntax.StreamParser;
import io.tidemark.common.syntax.TopicStatement;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.ResultKind;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.table.catalog.ContextResolvedTable;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.operations.CreateTableASOperation;
import org.apache.flink.table.operations.ModifyOperation;
import org.apache.flink.table.operations.Operation;
import org.apache.flink.table.operations.QueryOperation;
import org.apache.flink.table.operations.SinkModifyOperation;
import org.apache.flink.table.operations.StatementSetOperation;
import org.apache.flink.table.operations.ddl.CreateTableOperation;
import org.apache.flink.table.operations.ddl.CreateViewOperation;

/**
 * A script as one Flink job. Planning connects to nothing.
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
    private final ScriptWrites writes;
    private final ScriptStreams streams;
    private final ScriptTopics topics;
    private final List<Runnable> selects = new ArrayList<>();
    private final List<Selection> selections = new ArrayList<>();
    private final List<TableResult> listings = new ArrayList<>();

    private ScriptPlan(
            Script script,
            Settings settings,
            StreamExecutionEnvironment environment,
            ScriptTables.Inputs inputs) {
        this.script = script;
        this.job = new JobContext(environment, settings);
        this.rejectsDestination = Rejects.destination(settings, environment.getConfiguration());
        this.tables = new ScriptTables(job, inputs);
        this.session = new SqlSession(job, tables);
        this.writes = new ScriptWrites(session, tables);
        this.streams = new ScriptStreams(session, tables, writes);
        this.topics = new ScriptTopics(session, tables, writes);
    }

    /** Adds the script's operators to the environment, or throws {@link ScriptException}. */
    public static ScriptPlan of(
            Script script, Settings settings, StreamExecutionEnvironment environment) {
        ScriptPlan plan = firstPass(script, settings, environment, ScriptTables.Inputs.AS_DECLARED);
        RollUps.demandFit(List.of(plan));
        plan.writes.addToJob();
        plan.selects.forEach(Runnable::run);
        plan.writeRejects();
        return plan;
    }

    /**
     * Makes the first pass. The operators behind one of its {@link #outputs} are added on demand.
     */
    static ScriptPlan firstPass(
            Script script,
            Settings settings,
            StreamExecutionEnvironment environment,
            ScriptTables.Inputs inputs) {
        ScriptPlan plan = new ScriptPlan(script, settings, environment, inputs);
        script.statements().forEach(plan::read);
        plan.topics.finish();
        plan.session.finish();
        return plan;
    }

    List<ScriptWrites.Output> outputs() {
        return writes.outputs();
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

    private void read(SqlStatement statement) {
        if (statement.startsWith("CREATE", "STREAM")) {
            streams.add(StreamParser.parse(statement));
        } else if (statement.startsWith("CREATE", "TOPIC")) {
            topics.add(TopicStatement.parse(statement));
        } else if (statement.startsWith("RESET")) {
            throw statement
                    .position()
                    .error(
                            "a script is one job with one value for each setting, so RESET has no"
                                    + " meaning. Remove it and its SET.");
        } else if (!statement.startsWith("SET")) {
            refuseMisspelt(statement);
            readFlinkSql(statement);
        }
    }

    /** Flink would not know that our statements exist. */
    private static void refuseMisspelt(SqlStatement statement) {
        if (statement.startsWith("CREATE") && statement.tokens().size() > 1) {
            Token kind = statement.tokens().get(1);
            Suggestion.closest(
                            kind.value(), List.of("STREAM", "TOPIC", "TABLE", "VIEW", "DATABASE"))
                    .filter(meant -> !kind.is(meant))
                    .ifPresent(
                            meant -> {
                                throw kind.error(
                                        "syntax error at "
                                                + kind
                                                + ". Did you mean "
                                                + meant
                                                + "?");
                            });
        }
    }

    private void readFlinkSql(SqlStatement statement) {
        SqlText text =
                MetadataColumns.rewrite(statement, tables::isOwnConnector, this::connectorOf);
        Operation operation = session.parse(text);
        if (operation instanceof QueryOperation query) {
            select(
                    new Query(session, text, query, query.getResolvedSchema()),
                    statement.position());
        } else if (operation instanceof CreateTableASOperation create) {
            define(create.getCreateTableOperation(), statement, text);
            writes.addInsert(create.toSinkModifyOperation(session.catalog()), text, false);
        } else if (operation instanceof SinkModifyOperation insert
                && !insert.isDelete()
                && !insert.isUpdate()) {
            writes.addInsert(insert, text, false);
        } else if (operation instanceof ModifyOperation
                || operation instanceof StatementSetOperation
                || statement.startsWith("EXECUTE")
                || statement.startsWith("TRUNCATE")
                || statement.startsWith("ANALYZE")
                || statement.startsWith("CALL")
                || statement.startsWith("COMPILE")) {
            throw statement
                    .position()
                    .error(
                            "this statement would run outside the script's one streaming job. Write"
                                    + " with INSERT INTO, CREATE STREAM or CREATE TOPIC.");
        } else {
            define(operation, statement, text);
        }
    }

    private Optional<String> connectorOf(List<Token> table) {
        return session.catalog()
                .getTable(session.qualify(table))
                .map(found -> found.getResolvedTable().getOptions().get("connector"));
    }

    private void define(Operation operation, SqlStatement statement, SqlText text) {
        TableResult result = session.execute(operation, text);
        if (operation instanceof CreateTableOperation create) {
            declare(create.getTableIdentifier(), statement);
        } else if (operation instanceof CreateViewOperation create) {
            declare(create.getViewIdentifier(), statement);
        } else if (statement.startsWith("ADD", "JAR")) {
            tables.expectForeignConnectors();
        } else if (result.getResultKind() == ResultKind.SUCCESS_WITH_CONTENT) {
            listings.add(result);
        }
    }

    private void declare(ObjectIdentifier id, SqlStatement statement) {
        ContextResolvedTable table = session.catalog().getTableOrError(id);
        session.learn(id, table.getResolvedSchema().getColumnNames());
        tables.declare(table, statement);
    }

    private void select(Query query, Position position) {
        query.noteUse();
        query.demandBeforeImages();
        String uid = job.uid("select", "result");
        TableShape shape = new TableShape("result", query.rowType(), List.of());
        // It stores nothing, so it may as well print all rows again.
        repairs().noteStartingOver(uid, query.rowWise().isPresent());
        selects.add(
                () ->
                        query.rowWise()
                                .map(Query.RowWise::input)
                                .filter(input -> input.startsOver().isPresent())
                                .ifPresent(input -> input.restateTo(uid)));
        selects.add(
                () ->
                        selections.add(
                                new Selection(
                                        position,
                                        shape,
                                        query.changes(shape, uid),
                                        query.isBounded(),
                                        uid)));
    }

    /**
     * Looks at every server that the job will use. Throws {@link NonRecoverableException} if it
     * cannot work.
     */
    public void preflight(Consumer<String> warnings) {
        if (job.settings().get(Settings.PREFLIGHT)) {
            job.preflights().forEach(check -> check.preflight(warnings));
        }
    }

    /** What the job's tables keep in their databases. */
    public List<SourceFootprint> footprints() {
        return job.preflights().stream()
                .filter(SourceFootprint.class::isInstance)
                .map(SourceFootprint.class::cast)
                .toList();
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
