package io.tidemark.common.plan;

import io.tidemark.common.change.TableShape;
import io.tidemark.common.feed.ChangeFeed;
import io.tidemark.common.script.SqlText;
import io.tidemark.common.sql.SqlSession;
import io.tidemark.common.syntax.StreamStatement;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.Set;
import org.apache.flink.table.catalog.ContextResolvedTable;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.operations.SinkModifyOperation;

/** The streams of a script: what each reads, where its result goes, and under which names. */
final class Streams {
    private final SqlSession session;
    private final Tables tables;
    private final Writes writes;
    private final List<StreamPlanner> planners =
            ServiceLoader.load(StreamPlanner.class).stream()
                    .map(ServiceLoader.Provider::get)
                    .toList();
    private final Set<ObjectIdentifier> names = new HashSet<>();
    private final List<String> notes = new ArrayList<>();

    Streams(SqlSession session, Tables tables, Writes writes) {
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
        if (session.catalog().getTable(name).isPresent() && !name.equals(into)) {
            throw stream.name()
                    .error(
                            "the name "
                                    + stream.name()
                                    + " is taken. Give the stream another name.");
        }
        String shortName = SqlSession.shortName(name);
        StreamPlanner.Result result =
                plannerOf(stream).plan(stream, new StreamInput(stream, shortName, session, tables));
        Optional<ContextResolvedTable> declared = session.catalog().getTable(into);
        List<Integer> key =
                declared.map(target -> StreamTarget.keyFor(stream, result, target))
                        .orElseGet(
                                () ->
                                        result.key().stream()
                                                .map(part -> part.columns().get(0))
                                                .toList());
        ChangeFeed feed =
                ChangeFeed.of(
                        new TableShape(
                                shortName,
                                result.rowType(),
                                key.stream().distinct().sorted().toList()),
                        result.changes());
        if (declared.isPresent()) {
            insert(stream, feed);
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
        session.expose(into, feed, SqlText.of(stream.target()));
        if (!name.equals(into)) {
            session.expose(name, feed, SqlText.of(List.of(stream.name())));
        }
    }

    private StreamPlanner plannerOf(StreamStatement stream) {
        return planners.stream()
                .filter(planner -> planner.accepts(stream))
                .findFirst()
                .orElseThrow(
                        () ->
                                stream.position()
                                        .error(
                                                stream.window() == null
                                                        ? "a stream without a window is not"
                                                              + " supported in this version. Add"
                                                              + " INTERVAL(size), or copy rows with"
                                                              + " INSERT INTO."
                                                        : "this jar has no windows. Run the script"
                                                                + " with tidemark-window.jar or"
                                                                + " tidemark-all.jar."));
    }

    private void insert(StreamStatement stream, ChangeFeed result) {
        SqlText insert =
                new SqlText(stream.target().get(0).position())
                        .add("INSERT INTO ")
                        .add(stream.target());
        for (int i = 0; i < stream.targetColumns().size(); i++) {
            insert.add(i == 0 ? " (" : ", ").add(stream.targetColumns().subList(i, i + 1));
        }
        insert.add(
                (stream.targetColumns().isEmpty() ? "" : ")")
                        + " SELECT * FROM "
                        + session.exposeHidden(result));
        writes.addInsert((SinkModifyOperation) session.parse(insert), insert, true);
    }
}
