package io.tidemark.common.plan;

import static java.util.stream.Collectors.joining;

import io.tidemark.common.change.Event;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.input.ChangeInput;
import io.tidemark.common.input.StreamResultInput;
import io.tidemark.common.script.SqlStatement;
import io.tidemark.common.script.SqlText;
import io.tidemark.common.script.Token;
import io.tidemark.common.sql.SqlSession;
import io.tidemark.common.syntax.StreamParser;
import io.tidemark.common.syntax.StreamStatement;
import io.tidemark.common.syntax.WriteTarget;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.catalog.ObjectIdentifier;

/** The streams of a script: what each reads, where its result goes, and under which names. */
final class ScriptStreams {
    private final SqlSession session;
    private final ScriptTables tables;
    private final ScriptWrites writes;
    private final MadeTargets targets;
    private final Set<String> ownFunctions;
    private final List<StreamPlanner> planners =
            ServiceLoader.load(StreamPlanner.class).stream()
                    .map(ServiceLoader.Provider::get)
                    .toList();
    private final Set<ObjectIdentifier> names = new HashSet<>();
    private final List<String> notes = new ArrayList<>();

    /** {@code ownFunctions} are those that the script declares. */
    ScriptStreams(
            SqlSession session,
            ScriptTables tables,
            ScriptWrites writes,
            MadeTargets targets,
            Set<String> ownFunctions) {
        this.targets = targets;
        this.ownFunctions = ownFunctions;
        this.session = session;
        this.tables = tables;
        this.writes = writes;
    }

    List<String> notes() {
        return List.copyOf(notes);
    }

    void add(SqlStatement statement) {
        StreamStatement stream = StreamParser.parse(withOwnFunctionsQuoted(statement));
        WriteTarget target = stream.target();
        ObjectIdentifier name = session.qualify(List.of(stream.name()));
        ObjectIdentifier into = session.qualify(target.path());
        if (!names.add(name) && stream.ifNotExists()) {
            return;
        }
        if (session.findDeclared(name).isPresent() && !name.equals(into)) {
            throw stream.name()
                    .error(
                            "the name "
                                    + stream.name()
                                    + " is taken. Give the stream another name.");
        }
        String shortName = SqlSession.shortName(name);
        if (stream.options().ignoreDeleteAfterMs() != null && !stream.options().freesState()) {
            notes.add(
                    "%s: stream '%s' keeps its results when the source is purged, but also keeps the purged rows in its state, for ever. To free them, add DELETE_MARK with the same time."
                            .formatted(stream.name().position(), shortName));
        }
        StreamContext input = new StreamContext(stream, shortName, false, session, tables);
        StreamPlanner.Result result = plannerOf(stream).plan(input.statement(), input);
        if (targets.lacks(target)) {
            targets.declare(target, result);
        }
        Optional<StreamTarget> declared =
                session.find(into)
                        .map(table -> new StreamTarget(stream, result, table, session.localZone()));
        StreamResultInput tableInput =
                inputOf(
                        result,
                        input,
                        declared.map(StreamTarget::key).orElse(StreamTarget.ownKey(result)));
        noteWindows(tableInput, input, result);
        noteWindows(tableInput.clocked(), input, result);
        if (declared.isPresent()) {
            ChangeInput guarded = declared.get().guard(tableInput, session.job(), input.uid());
            noteWindows(guarded, input, result);
            guarded.exactIf(input::passesExactChanges);
            insert(target, guarded, declared.get().width());
        } else if (target.columns().isEmpty()) {
            notes.add(
                    "%s: '%s' is not a declared table, so stream '%s' stores nothing there. Later statements can read its result under that name."
                            .formatted(
                                    target.place().position(),
                                    SqlSession.shortName(into),
                                    shortName));
        } else {
            throw target.columns()
                    .get(0)
                    .error(
                            "only a declared table takes a column list. Declare '"
                                    + SqlSession.shortName(into)
                                    + "', or name the columns with AS.");
        }
        session.expose(into, tableInput, SqlText.of(target.path()));
        if (!name.equals(into)) {
            session.expose(name, tableInput, SqlText.of(List.of(stream.name())));
        }
    }

    /**
     * Adds a stream that stands for a part of another statement, and returns a name for its result.
     *
     * @param always false to add it only if our own operators give its rows
     */
    Optional<List<Token>> addUnnamed(StreamStatement stream, boolean always) {
        StreamContext input =
                new StreamContext(stream, stream.name().value(), true, session, tables);
        if (!always && !input.readsOwnOperators()) {
            return Optional.empty();
        }
        StreamPlanner.Result result = plannerOf(stream).plan(input.statement(), input);
        StreamResultInput rows = inputOf(result, input, StreamTarget.ownKey(result));
        noteWindows(rows, input, result);
        noteWindows(rows.clocked(), input, result);
        if (session.job().settings().repairs().healing().replacesFlinkWindow(input.name())) {
            rows.restateToAll();
        }
        Token view = stream.name().named(input.name() + "$result");
        var unused = session.exposeHidden(rows, view.value());
        return Optional.of(Token.concat(view.generating(SqlSession.HIDDEN + "."), List.of(view)));
    }

    /** A script's own function wins over one of ours that is called the same. */
    private SqlStatement withOwnFunctionsQuoted(SqlStatement statement) {
        return new SqlStatement(
                statement.tokens().stream()
                        .map(
                                token ->
                                        Stream.of("delta", "increase", "diff", "derivative")
                                                        .anyMatch(
                                                                name ->
                                                                        token.is(name)
                                                                                && ownFunctions
                                                                                        .contains(
                                                                                                name))
                                                ? token.asName()
                                                : token)
                        .toList());
    }

    private void noteWindows(ChangeInput rows, StreamContext input, StreamPlanner.Result result) {
        String time = result.rowType().getFieldNames().get(result.timeColumn());
        input.resultWindows()
                .ifPresent(windows -> tables.rollUps().noteResult(rows, time, windows));
    }

    private static StreamResultInput inputOf(
            StreamPlanner.Result result, StreamContext input, List<Integer> storedKey) {
        List<Integer> key =
                Stream.concat(
                                storedKey.stream(),
                                Stream.ofNullable(result.sequence())
                                        .map(StreamPlanner.Sequence::column))
                        .distinct()
                        .sorted()
                        .toList();
        return new StreamResultInput(
                ChangeInput.of(
                                new TableShape(input.name(), result.rowType(), key),
                                () -> {
                                    DataStream<Event> changes = result.changes().apply(key);
                                    input.job().allow(changes, input.tolerances(changes));
                                    return changes;
                                })
                        .descendingFrom(input.ancestry())
                        .startingOver(
                                input.isRebuilt()
                                        ? Optional.of("stream '" + input.name() + "'")
                                        : Optional.empty()),
                result.visibleColumns(),
                result.timeColumn(),
                input.uid());
    }

    private StreamPlanner plannerOf(StreamStatement stream) {
        for (StreamPlanner planner : planners) {
            if (planner.accepts(stream)) {
                return planner;
            }
        }
        String missing = stream.onlyOrders() ? "streams without a window" : "windows";
        String jar = stream.onlyOrders() ? "watermark" : "window";
        throw stream.position()
                .error(
                        "this jar has no %s. Run the script with tidemark-%s.jar or tidemark-all.jar."
                                .formatted(missing, jar));
    }

    private void insert(WriteTarget target, ChangeInput result, int width) {
        String columns =
                result.shape().rowType().getFieldNames().stream()
                        .limit(width)
                        .map(Token::quote)
                        .collect(joining(", "));
        SqlText insert =
                target.insert(target.place().position())
                        .add("SELECT " + columns + " FROM " + session.exposeHidden(result));
        writes.addInsert(session.parse(insert).insert(), true);
    }
}
