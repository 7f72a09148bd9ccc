package io.tidemark.common.plan;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.tidemark.common.change.TableShape;
import io.tidemark.common.input.EventTimeInput;
import io.tidemark.common.input.JoinInput;
import io.tidemark.common.input.JoinPlan;
import io.tidemark.common.input.StreamResultInput;
import io.tidemark.common.script.SqlText;
import io.tidemark.common.script.Token;
import io.tidemark.common.sql.Query;
import io.tidemark.common.sql.SqlSession;
import io.tidemark.common.state.Clause;
import io.tidemark.common.state.RepairRequest;
import io.tidemark.common.state.StateSignature;
import io.tidemark.common.syntax.FromClause;
import io.tidemark.common.syntax.StreamOptions;
import io.tidemark.common.syntax.StreamStatement;
import io.tidemark.common.syntax.TimeChoice;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.RowType;

/**
 * Plans the source of a stream that joins, in its FROM or in a view. Flink plans the join with the
 * stream's WHERE and only the columns that it reads, and our operators run that plan.
 */
final class JoinedSource {
    private final SqlSession session;
    private final Derivations derivations;
    private final String name;
    private final String uid;
    private final RepairRequest repair;

    /** The joined rows, and the stream over them. */
    private record Flat(StreamStatement stream, Query rows, EventTimeColumn time) {}

    JoinedSource(
            SqlSession session,
            Derivations derivations,
            String name,
            String uid,
            RepairRequest repair) {
        this.session = session;
        this.derivations = derivations;
        this.name = name;
        this.uid = uid;
        this.repair = repair;
    }

    StreamSource ofJoin(StreamStatement stream) {
        obstacle(stream)
                .ifPresent(
                        cause -> {
                            throw stream.from().place().error(cause);
                        });
        Map<String, Query> queries = new HashMap<>();
        Map<String, RowType> relations = new LinkedHashMap<>();
        for (FromClause.Relation relation : stream.from().relations()) {
            Query all = StreamSource.selectAll(relation, session);
            queries.put(relation.alias().value(), all);
            if (relations.put(relation.alias().value(), all.rowType()) != null) {
                throw relation.alias()
                        .error(
                                "two tables are called "
                                        + relation.alias()
                                        + " here. Give each an alias.");
            }
        }
        FromClause.Relation timed = timedRelation(stream, relations);
        EventTimeColumn time =
                timeOf(stream, timed, requireNonNull(queries.get(timed.alias().value())));
        Flat flat = flatten(stream, relations, timed.alias(), time);
        return sourceOf(
                stream,
                flat,
                inputOf(stream, flat)
                        .orElseGet(
                                () ->
                                        QuerySource.ofJoin(
                                                stream, flat.rows, name, session.job(), uid)));
    }

    /** Empty unless the view only joins, filters and projects our own inputs. */
    Optional<StreamSource> ofView(StreamStatement stream, Query all, EventTimeColumn time) {
        // Flink's join may hold this stream's rows since an earlier release, and nothing else has
        // them.
        boolean hasState =
                session.job().settings().repairs().healing().flinkJoins().contains(uid)
                        && !repair.readsAgain();
        if (hasState
                || obstacle(stream).isPresent()
                || all.joins(name, all.rowType().getFieldIndex(time.column())).isEmpty()) {
            return Optional.empty();
        }
        Flat flat =
                flatten(
                        stream,
                        Map.of(stream.fromAlias().value(), all.rowType()),
                        stream.fromAlias(),
                        time);
        return inputOf(stream, flat).map(input -> sourceOf(stream, flat, input));
    }

    /**
     * Joined rows have no key, and nothing tells which of them a snapshot or a delete has caused.
     */
    private static Optional<String> obstacle(StreamStatement stream) {
        StreamOptions options = stream.options();
        if (stream.window() == null) {
            return Optional.of(
                    "a stream that joins needs a window. Add one, or write the join with INSERT"
                            + " INTO.");
        }
        return Stream.of(
                        options.ignoreUpdate() ? "IGNORE UPDATE 1" : "",
                        options.ignoreDeleteAfterMs() != null ? "IGNORE DELETE AFTER" : "",
                        options.fillHistory() ? "" : "FILL_HISTORY 0")
                .filter(option -> !option.isEmpty())
                .findFirst()
                .map(
                        option ->
                                option
                                        + " cannot tell which table's change a joined row follows."
                                        + " Remove it, or write the joined rows to a keyed topic"
                                        + " and read that.");
    }

    /** Another stream's result has a time of its own, which need not be its first timestamp. */
    private EventTimeColumn timeOf(StreamStatement stream, FromClause.Relation timed, Query all) {
        if (stream.time().isGiven()
                || !(all.rowWise().map(Query.RowWise::input).orElse(null)
                        instanceof StreamResultInput result)) {
            return EventTimeColumn.of(stream, timed, all, session);
        }
        int position = all.positionOf(result.timeName());
        if (position < 0) {
            throw timed.alias()
                    .error(
                            "the event time of stream '%s' is not among its columns, so a join cannot pass it on. Select its _wstart there, or name a time with ON after the window."
                                    .formatted(result.shape().name()));
        }
        return new EventTimeColumn(
                all.rowType().getFieldNames().get(position),
                requireNonNullElse(stream.options().watermarkDelayMs(), 0L));
    }

    private static FromClause.Relation timedRelation(
            StreamStatement stream, Map<String, RowType> relations) {
        TimeChoice time = stream.time();
        if (!time.isGiven()) {
            return stream.from().first();
        }
        Token first = time.column().get(0);
        List<FromClause.Relation> owners =
                stream.from().relations().stream()
                        .filter(
                                relation ->
                                        time.column().size() > 1
                                                ? relation.alias().value().equals(first.value())
                                                : requireNonNull(
                                                                        relations.get(
                                                                                relation.alias()
                                                                                        .value()))
                                                                .getFieldIndex(first.value())
                                                        >= 0)
                        .toList();
        if (owners.size() != 1) {
            throw first.error(
                    "%s of these tables has %s. Name the event time with its table, one of: %s."
                            .formatted(
                                    owners.isEmpty() ? "none" : "more than one",
                                    Token.sql(time.column()).replace('`', '\''),
                                    String.join(", ", relations.keySet())));
        }
        return owners.get(0);
    }

    /**
     * The planner drops a left join whose columns nobody reads. One of each table is then read, so
     * that it stays a join. A view does not tell which table a column is from, so all of its
     * columns are read.
     */
    private Flat flatten(
            StreamStatement stream,
            Map<String, RowType> relations,
            Token timed,
            EventTimeColumn time) {
        Flat flat = flatten(stream, relations, timed, time, Stream.empty());
        if (flat.rows.rowWise().isEmpty()) {
            return flat;
        }
        List<List<Token>> read = new ArrayList<>();
        relations.forEach(
                (alias, columns) -> {
                    for (String column :
                            columns.getFieldNames()
                                    .subList(
                                            0,
                                            stream.from().isJoin() ? 1 : columns.getFieldCount())) {
                        read.add(qualified(timed.named(alias), column));
                    }
                });
        return flatten(stream, relations, timed, time, read.stream());
    }

    private static List<Token> qualified(Token relation, String column) {
        return Token.concat(
                List.of(relation), relation.generating("."), List.of(relation.named(column)));
    }

    private Flat flatten(
            StreamStatement stream,
            Map<String, RowType> relations,
            Token timed,
            EventTimeColumn time,
            Stream<List<Token>> furtherColumns) {
        List<Token> timeColumn = qualified(timed, time.column());
        StreamStatement unfiltered = stream.reading(stream.from(), List.of(), stream.time());
        JoinedColumns columns =
                new JoinedColumns(
                        relations,
                        Stream.concat(
                                Stream.concat(Stream.of(timeColumn), furtherColumns),
                                unfiltered.expressions()),
                        aliasesInHaving(stream));
        SqlText text = columns.selectList(stream.position()).add(" FROM ");
        if (stream.from().isJoin()) {
            text.add(stream.from().tokens());
        } else {
            text.add(stream.from().first().source()).add(" AS " + stream.fromAlias().sql());
        }
        if (!stream.where().isEmpty()) {
            text.add(" WHERE ").add(stream.where());
        }
        List<Token> joinedTime = columns.rewrite(timeColumn);
        return new Flat(
                unfiltered
                        .rewritten(columns::rewrite)
                        .reading(stream.from(), List.of(), stream.time().on(joinedTime)),
                session.query(text),
                new EventTimeColumn(joinedTime.get(0).value(), time.watermarkDelayMs()));
    }

    private static List<Token> aliasesInHaving(StreamStatement stream) {
        List<String> aliases =
                stream.items().stream()
                        .filter(item -> item.alias() != null)
                        .map(item -> item.name().value())
                        .toList();
        return stream.having().stream().filter(token -> aliases.contains(token.value())).toList();
    }

    private Optional<EventTimeInput> inputOf(StreamStatement stream, Flat flat) {
        TableShape shape = new TableShape(name, flat.rows.rowType(), List.of());
        String where = Derivations.spelling(stream.where());
        RepairRequest reread = repair.readsAgain() ? repair : RepairRequest.NONE;
        Supplier<StateSignature> signatures =
                () ->
                        new StateSignature("stream '" + name + "'", session.job().name())
                                .repairedBy(reread)
                                .withRemedy(
                                        "Undo the edit, or add --rebuild %s to join the tables again."
                                                .formatted(name))
                                .with(Clause.FROM, textOf(stream.from()))
                                .with(
                                        Clause.COMPUTED,
                                        derivations.computedText(stream, flat.time.column()))
                                .with(Clause.WHERE, where);
        return flat.rows
                .joins(name, shape.rowType().getFieldIndex(flat.time.column()))
                .filter(joins -> !stream.options().freesState() || !awaitsResults(joins))
                .map(
                        joins ->
                                new JoinInput(
                                        shape,
                                        joins,
                                        signatures,
                                        reread,
                                        session.job(),
                                        uid,
                                        table ->
                                                session.select(
                                                                new SqlText(stream.position())
                                                                        .add(
                                                                                "SELECT CAST(NULL"
                                                                                    + " AS TIMESTAMP_LTZ(3))"),
                                                                table,
                                                                List.of())
                                                        .rowWise()
                                                        .orElseThrow()
                                                        .program()));
    }

    /**
     * Another stream's result comes as its windows close, which the clock of this one would not
     * wait for.
     */
    private static boolean awaitsResults(JoinPlan.Timed joins) {
        return joins.plan().inputs().filter(StreamResultInput.class::isInstance).count()
                > (joins.time().input() instanceof StreamResultInput ? 1 : 0);
    }

    private StreamSource sourceOf(StreamStatement stream, Flat flat, EventTimeInput input) {
        StreamSource.refuseChangingFunctions(flat.rows, stream);
        flat.rows.noteUse();
        flat.rows.demandBeforeImages();
        String where =
                input instanceof JoinInput || stream.where().isEmpty()
                        ? ""
                        : " WHERE " + Derivations.spelling(stream.where());
        return StreamSource.hidden(
                flat.stream, input, flat.time, textOf(stream.from()) + where, List::of, session);
    }

    private String textOf(FromClause from) {
        return (Derivations.spelling(from.tokens()) + " " + derivations.viewText(from.tokens()))
                .strip();
    }
}
