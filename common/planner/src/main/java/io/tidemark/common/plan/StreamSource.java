package io.tidemark.common.plan;

import static java.util.Objects.requireNonNullElse;

import io.tidemark.common.input.ChangeInput;
import io.tidemark.common.input.ConnectorInput;
import io.tidemark.common.input.EventTimeInput;
import io.tidemark.common.input.JoinInput;
import io.tidemark.common.input.QueryInput;
import io.tidemark.common.input.StreamResultInput;
import io.tidemark.common.script.SqlStatement;
import io.tidemark.common.script.SqlText;
import io.tidemark.common.script.Token;
import io.tidemark.common.sql.CatalogEntry;
import io.tidemark.common.sql.Query;
import io.tidemark.common.sql.SqlSession;
import io.tidemark.common.state.RepairRequests;
import io.tidemark.common.syntax.FromClause;
import io.tidemark.common.syntax.StreamStatement;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.flink.table.types.logical.RowType;

/**
 * What stands after a stream's FROM: a table, another stream's result, a join, or a query of
 * Flink's.
 *
 * @param statement the stream, rewritten over one relation that has {@code columns}
 * @param input its rows, ahead of any view that only projects and filters
 * @param readsStream whether those are a stream's result
 * @param sourceTime the input's column that is the event time, if that is the result's own; or else
 *     -1
 * @param signature its name and the text of its views
 * @param key the key's column names; lazy, since finding a view's key takes several plans
 */
record StreamSource(
        StreamStatement statement,
        EventTimeInput input,
        RowType columns,
        EventTimeColumn eventTime,
        boolean readsStream,
        int sourceTime,
        String signature,
        Supplier<List<String>> key) {

    /** {@code joins} gives the source that our own operators join, if they can. */
    static StreamSource of(
            StreamStatement written,
            SqlSession session,
            ScriptTables tables,
            JoinedSource joins,
            String uid) {
        if (written.from().isJoin()) {
            return joins.ofJoin(written);
        }
        StreamStatement stream = withSubqueryAsView(written, session, tables);
        FromClause.Relation relation = stream.from().first();
        Query all = selectAll(relation, session);
        CatalogEntry table = session.find(session.qualify(relation.path())).orElseThrow();
        String signature =
                (table.name() + " " + tables.derivations().viewText(table.id().getObjectName()))
                        .strip();
        Supplier<List<String>> key = () -> QuerySource.keyOf(table, all);

        ChangeInput direct = all.rowWise().map(Query.RowWise::input).orElse(null);
        if (direct instanceof StreamResultInput result) {
            String own = result.timeName();
            String column =
                    stream.time().isGiven()
                            ? EventTimeColumn.chosen(stream, all.rowType(), session)
                            : own;
            boolean isOwn =
                    !stream.time().isGiven()
                            || (!stream.time().asTimestamp()
                                    && all.positionOf(own) == all.rowType().getFieldIndex(column));
            EventTimeColumn time =
                    new EventTimeColumn(
                            isOwn ? own : column,
                            requireNonNullElse(stream.options().watermarkDelayMs(), 0L));
            return new StreamSource(
                    stream,
                    result.clocked(),
                    all.rowType(),
                    time,
                    true,
                    isOwn ? result.timeColumn() : -1,
                    signature,
                    key);
        }
        EventTimeColumn time = EventTimeColumn.of(stream, relation, all, session);
        if (direct instanceof EventTimeInput clocked) {
            return new StreamSource(
                    stream, clocked, all.rowType(), time, false, -1, signature, key);
        }
        return joins.ofView(stream, all, time)
                .orElseGet(() -> QuerySource.of(stream, table, all, time, signature, session, uid));
    }

    /** For rows that have no name in the script. */
    static StreamSource hidden(
            StreamStatement stream,
            EventTimeInput input,
            EventTimeColumn time,
            String signature,
            Supplier<List<String>> key,
            SqlSession session) {
        FromClause from =
                FromClause.of(
                        stream.from().place().generating(session.exposeHidden(input)),
                        stream.fromAlias());
        return new StreamSource(
                stream.reading(from, stream.where(), stream.time()),
                input,
                input.shape().rowType(),
                time,
                false,
                -1,
                signature,
                key);
    }

    static Query selectAll(FromClause.Relation relation, SqlSession session) {
        return session.query(
                new SqlText(relation.source().get(0).position())
                        .add("SELECT * FROM ")
                        .add(relation.source()));
    }

    private static StreamStatement withSubqueryAsView(
            StreamStatement stream, SqlSession session, ScriptTables tables) {
        FromClause.Relation relation = stream.from().first();
        if (!relation.isSubquery()) {
            return stream;
        }
        Token place = stream.from().place();
        List<Token> path =
                Token.concat(
                        place.generating(SqlSession.HIDDEN + "."),
                        List.of(place.named(stream.name().value() + "$from")));
        SqlStatement view =
                new SqlStatement(
                        Token.concat(
                                place.generating("CREATE TEMPORARY VIEW"),
                                path,
                                place.generating("AS"),
                                relation.source()));
        var unused = session.parse(SqlText.of(view.tokens())).execute();
        CatalogEntry created = session.find(session.qualify(path)).orElseThrow();
        session.learn(created.id(), created.schema().getColumnNames());
        tables.declare(created, view);
        return stream.reading(FromClause.of(path, relation.alias()), stream.where(), stream.time());
    }

    /** For {@code --rebuild}: makes the input send all its rows again, or throws if it cannot. */
    void readAgainFor(String uid, RepairRequests repairs) {
        if (input instanceof QueryInput) {
            throw statement
                    .from()
                    .place()
                    .error(
                            "--rebuild cannot read rows again from behind Flink's own operators or"
                                + " a stock connector. Use --from-now, or start a new job into new"
                                + " targets.");
        }
        for (ChangeInput each : input instanceof JoinInput join ? join.inputs() : List.of(input)) {
            if (each instanceof ConnectorInput table) {
                table.rebuild(uid);
            } else if (each.startsOver().isPresent()) {
                each.restateTo(uid);
            } else {
                repairs.implyRebuild(each.shape().name());
                throw statement
                        .from()
                        .place()
                        .error(
                                "this is the result of stream '%s', which does not keep it. Add --rebuild %1$s, or use --from-now."
                                        .formatted(each.shape().name()));
            }
        }
        input.restateTo(uid);
    }

    static void refuseChangingFunctions(Query query, StreamStatement stream) {
        Optional<String> function = query.changingFunction();
        if (function.isPresent()) {
            throw stream.position()
                    .error(
                            "the stream depends on "
                                    + function.get()
                                    + ", whose value would differ when a row is taken back. Store"
                                    + " that value in a column of the source.");
        }
    }
}
