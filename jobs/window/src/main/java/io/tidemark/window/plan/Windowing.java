package io.tidemark.window.plan;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.change.RowCodec;
import io.tidemark.common.plan.StreamContext;
import io.tidemark.common.script.Token;
import io.tidemark.common.syntax.IntervalLength;
import io.tidemark.common.syntax.StreamStatement;
import io.tidemark.common.syntax.WindowClause;
import io.tidemark.window.kind.CountWindows;
import io.tidemark.window.kind.EventWindows;
import io.tidemark.window.kind.Grid;
import io.tidemark.window.kind.SessionWindows;
import io.tidemark.window.kind.SlidingWindows;
import io.tidemark.window.kind.StateWindows;
import io.tidemark.window.kind.TumblingWindows;
import io.tidemark.window.kind.WindowKind;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/** A stream's window clause, bound to its columns. */
final class Windowing {
    private final WindowClause clause;

    /** What the kind reads of each row: a state, or the two conditions of an event window. */
    private final List<SourceExpression> inputs;

    Windowing(StreamStatement stream, StreamContext input) {
        this.clause = requireNonNull(stream.window());
        List<List<Token>> written = clause.expressions();

        written.forEach(tokens -> AggregateCall.refuseIn(tokens, "a window"));
        this.inputs =
                written.stream()
                        .map(tokens -> SourceExpression.of(tokens, stream, input.columns()))
                        .toList();
    }

    List<SourceExpression> inputs() {
        return inputs;
    }

    /** The expression that is the same in all rows of a state window. */
    @Nullable SourceExpression state() {
        return clause instanceof WindowClause.State ? inputs.get(0) : null;
    }

    WindowClause.@Nullable Fill fill() {
        return clause instanceof WindowClause.Interval interval ? interval.fill() : null;
    }

    /** Whether its bounds are the times of rows. */
    boolean isCutByRows() {
        return !(clause instanceof WindowClause.Interval);
    }

    /** Whether two windows of a partition can have one start, or one end. */
    boolean sharesTimes() {
        return isCutByRows() && !(clause instanceof WindowClause.Session);
    }

    boolean hasWholeSeconds() {
        return clause instanceof WindowClause.Interval interval
                && Stream.of(interval.size(), interval.offset(), interval.step())
                        .allMatch(length -> length.fixedMs() % 1000 == 0);
    }

    /** Days and months are cut in the zone. */
    WindowKind kind(EntryColumns entry, ZoneId zone) {
        if (clause instanceof WindowClause.Interval interval) {
            Grid grid = Grid.of(interval.size(), interval.offset(), interval.step(), zone);
            return interval.size().shortestMs() == interval.step().shortestMs()
                    ? new TumblingWindows(grid)
                    : new SlidingWindows(grid);
        } else if (clause instanceof WindowClause.Session session) {
            return new SessionWindows(session.gapMs());
        } else if (clause instanceof WindowClause.Count count) {
            return new CountWindows(count.rows(), count.step());
        } else if (clause instanceof WindowClause.Conditions) {
            return new EventWindows(
                    entry.conditionOf(inputs.get(0)), entry.conditionOf(inputs.get(1)));
        }
        LogicalType type = entry.typeOf(inputs.get(0));
        if (!RowCodec.isOrdered(type)) {
            throw inputs.get(0)
                    .error(
                            "STATE_WINDOW cannot compare values of type "
                                    + type.asSummaryString()
                                    + ". Use one of its fields.");
        }
        return new StateWindows(entry.columnOf(inputs.get(0)));
    }

    /**
     * The clause without layout, and with all that decides its meaning. It is stored with the
     * state.
     */
    String text(ZoneId zone) {
        if (clause instanceof WindowClause.Interval interval) {
            boolean local =
                    interval.step().unit() != IntervalLength.Unit.MILLISECOND
                            && !zone.normalized().equals(ZoneOffset.UTC);
            String inZone = local ? " IN " + zone.normalized() : "";
            return "INTERVAL(%s, %s) SLIDING(%s)%s"
                    .formatted(
                            text(interval.size()),
                            text(interval.offset()),
                            text(interval.step()),
                            inZone);
        } else if (clause instanceof WindowClause.Session session) {
            return "SESSION(" + session.gapMs() + "a)";
        } else if (clause instanceof WindowClause.Count count) {
            return "COUNT_WINDOW(" + count.rows() + ", " + count.step() + ")";
        } else if (clause instanceof WindowClause.Conditions) {
            return "EVENT_WINDOW START WITH %s END WITH %s"
                    .formatted(inputs.get(0).text(), inputs.get(1).text());
        }
        return "STATE_WINDOW(" + inputs.get(0).text() + ")";
    }

    private static String text(IntervalLength length) {
        return length.months() > 0 ? length.months() + "n" : length.fixedMs() + "a";
    }
}
