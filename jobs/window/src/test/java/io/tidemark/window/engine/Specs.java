package io.tidemark.window.engine;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.codec.Bytes;
import io.tidemark.common.lateness.AllowedLateness;
import io.tidemark.common.syntax.IntervalLength;
import io.tidemark.common.syntax.StreamOptions;
import io.tidemark.common.syntax.WindowClause;
import io.tidemark.window.aggregate.Aggregate;
import io.tidemark.window.aggregate.Aggregate.Kind;
import io.tidemark.window.aggregate.NumberKind;
import io.tidemark.window.kind.CountWindows;
import io.tidemark.window.kind.EventWindows;
import io.tidemark.window.kind.Grid;
import io.tidemark.window.kind.SessionWindows;
import io.tidemark.window.kind.SlidingWindows;
import io.tidemark.window.kind.StateWindows;
import io.tidemark.window.kind.TumblingWindows;
import io.tidemark.window.kind.WindowKind;
import io.tidemark.window.oracle.Functions;
import io.tidemark.window.oracle.Reading;
import io.tidemark.window.oracle.Statement;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Says a {@link Statement} and its rows in the engine's terms, as the planner would. */
final class Specs {
    private static final int VALUE = 2;
    private static final int TENTH = 3;
    private static final int STATE = 4;
    private static final int STARTS = 5;
    private static final int ENDS = 6;
    private static final int HIGH = 7;

    private Specs() {}

    static byte[] entry(Reading row, boolean keyed) {
        ByteWriter out =
                new ByteWriter().writeTimestamp(row.timeMs(), 0).writeLong(keyed ? row.id() : 0);
        Integer value = row.value();
        Integer state = row.state();
        if (value == null) {
            out.writeNull().writeNull();
        } else {
            out.writeLong(value).writeDouble(value / 10.0);
        }
        if (state == null) {
            out.writeNull().writeNull().writeNull();
        } else {
            out.writeLong(state).writeLong(state % 3 == 0 ? 1 : 0).writeLong(state >= 2 ? 1 : 0);
        }
        return (value == null ? out.writeNull() : out.writeLong(value > 2 ? 1 : 0)).toArray();
    }

    static WindowSpec of(Statement statement) {
        Statement.Options given = statement.options();
        StreamOptions options =
                new StreamOptions(
                        StreamOptions.Trigger.valueOf(statement.trigger()),
                        1_000,
                        given.watermarkDelayMs(),
                        given.ignoreExpired(),
                        given.ignoreUpdate(),
                        given.fillHistory(),
                        given.deleteMarkMs(),
                        given.ignoreDeleteAfterMs());
        WindowKind kind = kind(statement);
        return new WindowSpec(
                kind,
                aggregates(statement.byValues()),
                HIGH + 1,
                new AllowedLateness(options, given.watermarkDelayMs(), kind.windowEnds()),
                statement.keyedByEnd(),
                statement.fill().equals("NONE")
                        ? null
                        : WindowClause.Fill.Mode.valueOf(statement.fill()));
    }

    private static WindowKind kind(Statement statement) {
        return switch (statement.cut()) {
            case INTERVAL -> interval(statement, IntervalLength.Unit.MILLISECOND);
            case DAYS -> interval(statement, IntervalLength.Unit.DAY);
            case MONTHS -> interval(statement, IntervalLength.Unit.MONTH);
            case SESSION -> new SessionWindows(statement.size());
            case STATE -> new StateWindows(STATE);
            case EVENT -> new EventWindows(STARTS, ENDS);
            case COUNT -> new CountWindows(statement.size(), statement.step());
        };
    }

    private static WindowKind interval(Statement statement, IntervalLength.Unit unit) {
        Grid grid =
                Grid.of(
                        new IntervalLength(statement.size(), unit),
                        new IntervalLength(statement.offset(), unit),
                        new IntervalLength(statement.step(), unit),
                        Statement.ZONE);
        return statement.size() == statement.step()
                ? new TumblingWindows(grid)
                : new SlidingWindows(grid);
    }

    private static List<Aggregate> aggregates(boolean byValues) {
        return List.of(
                        call(Kind.COUNT, 0),
                        call(Kind.COUNT, VALUE),
                        call(Kind.SUM, VALUE),
                        call(Kind.AVG, TENTH),
                        call(Kind.MIN, VALUE),
                        call(Kind.MAX, TENTH),
                        call(Kind.FIRST, VALUE),
                        call(Kind.LAST, VALUE),
                        call(Kind.LAST_ROW, VALUE),
                        call(Kind.SPREAD, VALUE),
                        call(Kind.SPREAD, 0),
                        call(Kind.VAR_SAMP, VALUE),
                        call(Kind.STDDEV_POP, TENTH),
                        call(Kind.TWA, VALUE),
                        call(Kind.IRATE, VALUE),
                        call(Kind.SUM, VALUE, HIGH, 1),
                        call(Kind.COUNT_DISTINCT, VALUE),
                        call(Kind.PERCENTILE, TENTH, Aggregate.NO_FILTER, 30),
                        call(Kind.MODE, VALUE, HIGH, 1))
                .subList(0, Functions.sql(byValues).size());
    }

    private static Aggregate call(Kind kind, int column) {
        return call(kind, column, Aggregate.NO_FILTER, 1);
    }

    private static Aggregate call(Kind kind, int column, int filter, double parameter) {
        NumberKind numbers =
                column == 0
                        ? NumberKind.TIME
                        : column == TENTH ? NumberKind.FLOATING : NumberKind.INTEGER;
        return new Aggregate(
                kind,
                new Aggregate.Argument(column, numbers, 0),
                column,
                filter,
                parameter,
                kind.name());
    }

    static List<@Nullable Number> decode(Bytes values, List<Aggregate> aggregates) {
        ByteReader in = new ByteReader(values.array());
        List<@Nullable Number> numbers = new ArrayList<>();
        for (Aggregate aggregate : aggregates) {
            Kind kind = aggregate.kind();
            boolean whole =
                    kind == Kind.COUNT
                            || kind == Kind.COUNT_DISTINCT
                            || (aggregate.column() == VALUE
                                    && (kind == Kind.SUM || kind.selects()));
            numbers.add(
                    in.readNull()
                            ? null
                            : whole ? (Number) in.readLong() : (Number) in.readDouble());
        }
        return numbers;
    }
}
