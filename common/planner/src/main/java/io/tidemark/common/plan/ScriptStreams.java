package io.tidemark.common.plan;

import static java.util.stream.Collectors.joining;

import io.tidemark.common.change.Event;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.input.ChangeInput;
import io.tidemark.common.input.StreamResultInput;
import io.tidemark.common.script.SqlText;
import io.tidemark.common.script.Token;
import io.tidemark.common.sql.SqlSession;
import io.tidemark.common.syntax.StreamStatement;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.catalog.ObjectIdentifier;

/** The streams of a script: what each reads, where its result goes, and under which names. */
final class ScriptStreams {
    private final SqlSession session;
    private final ScriptTables tables;
    private final ScriptWrites writes;
    private final List<StreamPlanner> planners =
            ServiceLoader.load(StreamPlanner.class).stream()
                    .map(ServiceLoader.Provider::get)
                    .toList();
    private final Set<ObjectIdentifier> names = new HashSet<>();
    private final List<String> notes = new ArrayList<>();

    ScriptStreams(SqlSession session, ScriptTables tables, ScriptWrites writes) {
        this.session = session;
        this.tables = tables;
        this.writes = writes;
    }

    List<String> notes() {
        return List.copyOf(notes);
    }

    void add(StreamStatement stream) {
        ObjectIdentifier name = session.qualify(List.of(stream.name()));
        ObjectIdentifier into = session.qualify(stream.target());
        if (!names.add(name) && stream.ifNotExists()) {
            return;
        }
        if (session.find(name).isPresent() && !name.equals(into)) {
            throw stream.name()
                    .error(
                            "the name "
                                    + stream.name()
                                    + " is taken. Give the stream another name.");
        }
        String shortName = SqlSession.shortName(name);
        StreamContext input = new StreamContext(stream, shortName, session, tables);
        StreamPlanner.Result result = plannerOf(stream).plan(stream, input);
        Optional<StreamTarget> declared =
                session.find(into)
                        .map(table -> new StreamTarget(stream, result, table, session.localZone()));
        StreamResultInput tableInput =
                inputOf(
                        result,
                        input,
                        declared.map(StreamTarget::key).orElse(StreamTarget.ownKey(result)));
        String time = result.rowType().getFieldNames().get(result.timeColumn());
        Consumer<ChangeInput> noteWindows =
                rows ->
                        input.resultWindows()
                                .ifPresent(
                                        windows ->
                                                tables.rollUps().noteResult(rows, time, windows));
        noteWindows.accept(tableInput);
        noteWindows.accept(tableInput.clocked());
        if (declared.isPresent()) {
            ChangeInput guarded = declared.get().guard(tableInput, session.job(), input.uid());
            noteWindows.accept(guarded);
            guarded.exactIf(input::passesExactChanges);
            insert(stream, guarded, declared.get().width());
        } else if (stream.targetColumns().isEmpty()) {
            notes.add(
                    stream.target().get(0).position()
                            + ": '"
                            + SqlSession.shortName(into)
                            + "' is not a declared table, so stream '"
                            + shortName
                            + "' stores nothing there. Later statements can read its result under"
                            + " that name.");
        } else {
            throw stream.targetColumns()
                    .get(0)
                    .error(
                            "only a declared table takes a column list. Declare '"
                                    + SqlSession.shortName(into)
                                    + "', or name the columns with AS.");
        }
        session.expose(into, tableInput, SqlText.of(stream.target()));
        if (!name.equals(into)) {
            session.expose(name, tableInput, SqlText.of(List.of(stream.name())));
        }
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
        String missing = stream.window() == null ? "streams without a window" : "windows";
        String jar = stream.window() == null ? "watermark" : "window";
        throw stream.position()
                .error(
                        "this jar has no %s. Run the script with tidemark-%s.jar or tidemark-all.jar."
                                .formatted(missing, jar));
    }

    private void insert(StreamStatement stream, ChangeInput result, int width) {
        SqlText insert =
                new SqlText(stream.target().get(0).position())
                        .add("INSERT INTO ")
                        .add(stream.target());
        for (int i = 0; i < stream.targetColumns().size(); i++) {
            insert.add(i == 0 ? " (" : ", ").add(stream.targetColumns().subList(i, i + 1));
        }
        insert.add(
                (stream.targetColumns().isEmpty() ? "" : ")")
                        + result.shape().rowType().getFieldNames().stream()
                                .limit(width)
                                .map(Token::quote)
                                .collect(joining(", ", " SELECT ", " FROM "))
                        + session.exposeHidden(result));
        writes.addInsert(session.parse(insert).insert(), true);
    }
}
