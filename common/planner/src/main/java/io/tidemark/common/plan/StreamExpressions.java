package io.tidemark.common.plan;

import io.tidemark.common.change.TableShape;
import io.tidemark.common.error.ScriptException;
import io.tidemark.common.flink.RowProgram;
import io.tidemark.common.input.ConnectorInput;
import io.tidemark.common.input.JoinInput;
import io.tidemark.common.input.JoinPlan;
import io.tidemark.common.script.SqlText;
import io.tidemark.common.script.Token;
import io.tidemark.common.sql.OverflowChecks;
import io.tidemark.common.sql.Query;
import io.tidemark.common.sql.SqlSession;
import io.tidemark.common.syntax.StreamStatement;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.apache.flink.table.types.logical.utils.LogicalTypeUtils;

/** Compiles the expressions of one stream. */
final class StreamExpressions {
    private final StreamStatement stream;
    private final StreamSource source;
    private final SqlSession session;
    private final Derivations derivations;

    StreamExpressions(
            StreamStatement stream,
            StreamSource source,
            SqlSession session,
            Derivations derivations) {
        this.stream = stream;
        this.source = source;
        this.session = session;
        this.derivations = derivations;
    }

    /** See {@link StreamContext#project}. */
    RowProgram project(List<List<Token>> expressions, List<Token> required) {
        String time =
                source.sourceTime() < 0
                        ? timeOf(source.eventTime().column())
                        : "CAST(NULL AS "
                                + source.input()
                                        .shape()
                                        .rowType()
                                        .getTypeAt(source.sourceTime())
                                        .copy(true)
                                        .asSerializableString()
                                + ")";
        SqlText list = projection(time, expressions, List.of());
        List<LogicalType> types =
                session.query(list).schema().getColumnDataTypes().stream()
                        .skip(1)
                        .map(DataType::getLogicalType)
                        .toList();
        list = projection(time, expressions, types);
        if (!stream.where().isEmpty()) {
            list.add(" WHERE (").add(stream.where()).add(")");
        }
        if (!required.isEmpty()) {
            list.add(stream.where().isEmpty() ? " WHERE (" : " AND (")
                    .add(required)
                    .add(") IS NOT NULL");
        }
        return compile(session.query(list));
    }

    private String timeOf(String column) {
        return (stream.time().asTimestamp() ? "CAST(%s AS TIMESTAMP(3))" : "%s")
                .formatted(Token.quote(column));
    }

    /** Flink allows one time attribute in a result, so the expressions of such a type are cast. */
    private SqlText projection(
            String time, List<List<Token>> expressions, List<LogicalType> types) {
        SqlText list = selectList().add(time + " AS `$time`");
        for (int i = 0; i < expressions.size(); i++) {
            if (i < types.size()
                    && TableShape.isTimestamp(types.get(i))
                    && LogicalTypeChecks.isRowtimeAttribute(types.get(i))) {
                list.add(", CAST(")
                        .add(expressions.get(i))
                        .add(" AS " + types.get(i).copy(true).asSerializableString() + ")");
            } else {
                list.add(", ").add(expressions.get(i));
            }
            list.add(" AS `$" + i + "`");
        }
        return addFrom(list);
    }

    /**
     * Compiles the event time of each row that moves the clock, as those do too that a view drops.
     */
    RowProgram eventTime() {
        Supplier<SqlText> list = () -> selectList().add(timeOf(source.eventTime().column()));
        if (source.input() instanceof JoinInput join) {
            return eventTimeAt(join.time());
        } else if (source.sourceTime() >= 0) {
            return select(list.get(), source.input().shape(), List.of());
        }
        RowProgram filtered = compile(session.query(addFrom(list.get())));
        String view = stream.from().first().lastName().get(0).value();
        if (!(source.input() instanceof ConnectorInput) || !derivations.isFiltered(view)) {
            return filtered;
        }
        try {
            return session.query(derivations.addUnfiltered(view, list.get().add(" FROM")))
                    .rowWise()
                    .filter(query -> query.input().equals(source.input()))
                    .orElseThrow(
                            () -> stream.position().error("the view reads another table here."))
                    .program();
        } catch (ScriptException e) {
            session.job()
                    .warn(
                            stream.from().place().position(),
                            "the rows that this view drops will not move the stream's clock, so a"
                                    + " partition of only such rows stops it. Move the view's WHERE"
                                    + " into the stream.");
            return filtered;
        }
    }

    private RowProgram eventTimeAt(JoinPlan.TimeOrigin origin) {
        RowType rows = origin.program().resultType();
        TableShape plain =
                new TableShape(
                        "", (RowType) LogicalTypeUtils.removeTimeAttributes(rows), List.of());
        RowProgram time =
                select(
                        selectList().add(timeOf(rows.getFieldNames().get(origin.column()))),
                        plain,
                        List.of());
        return new RowProgram(
                Stream.concat(origin.program().calcs().stream(), time.calcs().stream()).toList(),
                time.resultType());
    }

    SqlText selectList() {
        return new SqlText(stream.position()).add("SELECT ");
    }

    RowProgram select(SqlText list, TableShape rows, List<Token> where) {
        return compile(session.select(list, rows, where));
    }

    private SqlText addFrom(SqlText list) {
        return list.add(" FROM ")
                .add(stream.from().first().source())
                .add(" AS " + stream.fromAlias().sql());
    }

    private RowProgram compile(Query query) {
        query.noteUse();
        StreamSource.refuseChangingFunctions(query, stream);
        Optional<Query.RowWise> rowWise = query.rowWise();
        if (rowWise.isEmpty()) {
            throw stream.position()
                    .error(
                            "a stream's expressions must each work on one row, but this one has a"
                                    + " subquery, an aggregate that streams do not know, or a WHERE"
                                    + " that is never true. Move that part into a view.");
        }
        return OverflowChecks.addTo(rowWise.get().program(), query);
    }
}
