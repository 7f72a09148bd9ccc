package io.tidemark.window.plan;

import static java.util.stream.Collectors.joining;

import io.tidemark.common.change.TableShape;
import io.tidemark.common.lateness.LateDataFilterSpec;
import io.tidemark.common.plan.IntervalWindows;
import io.tidemark.common.plan.StreamContext;
import io.tidemark.common.plan.StreamPlanner;
import io.tidemark.common.script.Token;
import io.tidemark.common.state.Clause;
import io.tidemark.common.state.StateSignature;
import io.tidemark.common.syntax.StreamStatement;
import io.tidemark.common.syntax.WindowClause;
import io.tidemark.common.syntax.WindowColumns;
import io.tidemark.window.aggregate.Aggregate;
import io.tidemark.window.engine.Lookback;
import io.tidemark.window.engine.PreviousRows;
import io.tidemark.window.engine.WindowSpec;
import io.tidemark.window.kind.WindowKind;
import io.tidemark.window.operator.GrowingSelect;
import io.tidemark.window.operator.ResultShape;
import io.tidemark.window.operator.WindowStream;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LocalZonedTimestampType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.RowType.RowField;
import org.apache.flink.table.types.logical.TimestampType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/** The plan of one stream with a window. */
final class WindowPlan {
    private final StreamStatement stream;
    private final StreamContext input;
    private final Windowing window;
    private final SelectList select;
    private final EntryColumns entry;

    /** In the engine's order. */
    private final List<AggregateCall> calls;

    WindowPlan(StreamStatement stream, StreamContext input) {
        this.stream = stream;
        this.input = input;
        AggregateCall.refuseIn(stream.where(), "WHERE");
        stream.partitionBy().forEach(key -> AggregateCall.refuseIn(key, "PARTITION BY"));
        this.window = new Windowing(stream, input);
        this.select = new SelectList(stream, input, window);
        this.calls =
                select.aggregates().stream()
                        .sorted(Comparator.comparing(call -> call.kind().needsValues()))
                        .toList();
        SourceExpression state = window.state();
        List<SourceExpression> inputs = new ArrayList<>(window.inputs());
        calls.forEach(call -> call.inputs().forEach(inputs::add));
        List<Token> required = state == null ? List.of() : state.tokens();
        this.entry = new EntryColumns(input, select.partitionKeys(), inputs, required);
    }

    StreamPlanner.Result result() {
        if (stream.window() instanceof WindowClause.Interval interval) {
            IntervalWindows own = new IntervalWindows(input.name(), interval, zone(), isInstant());
            input.cutInto(own, new RollUp(own, stream.position())::demandFit);
        }
        WindowKind kind = window.kind(entry, zone());
        List<Lookback> steps = steps();
        List<Aggregate> aggregates =
                calls.stream().map(call -> call.bind(entry, steps, input.name())).toList();
        WindowClause.Fill fill = window.fill();
        ResultShape shape = ResultPlan.compile(input, select, windowRows(), fill);
        LateDataFilterSpec lateData = input.admit(entry.projection(), kind.windowEnds());
        // Gaps, and a summary that stands for expired rows, keep values that could not be added to.
        GrowingSelect growing =
                growingSelect(
                        fill == null
                                && steps.isEmpty()
                                && shape.last() == null
                                && !(kind.isEndless() && stream.options().freesState()));
        return new StreamPlanner.Result(
                shape.resultType(),
                select.visibleColumns(),
                select.startColumns().get(0),
                select.key(),
                select.sequence(),
                key -> {
                    boolean byEnd =
                            window.isCutByRows()
                                    && Collections.disjoint(key, select.startColumns());
                    WindowSpec spec =
                            new WindowSpec(
                                    kind,
                                    aggregates,
                                    entry.count() + steps.size(),
                                    lateData.lateness(),
                                    byEnd,
                                    fill == null ? null : fill.mode());
                    return new WindowStream(
                                    lateData,
                                    input.hasTrueBeforeImages(),
                                    select.partitionKeys().size(),
                                    steps.isEmpty()
                                            ? null
                                            : new PreviousRows.Spec(
                                                    steps, entry.count(), entry.orderColumns()),
                                    spec,
                                    shape,
                                    growing,
                                    signature(byEnd, growing),
                                    input.closesAtEnd())
                            .addTo(input.changes(), input.job(), input.uid());
                });
    }

    private List<Lookback> steps() {
        List<AggregateCall> overSteps = calls.stream().filter(AggregateCall::isOverSteps).toList();
        List<Lookback> steps = overSteps.stream().map(call -> call.step(entry)).distinct().toList();
        if (steps.size() > PreviousRows.MOST_LOOKBACKS) {
            throw overSteps
                    .get(0)
                    .name()
                    .error(
                            "a stream has at most %s different deltas and increases. Split it into several."
                                    .formatted(PreviousRows.MOST_LOOKBACKS));
        } else if (!steps.isEmpty() && window.state() != null && stream.options().freesState()) {
            throw overSteps
                    .get(0)
                    .name()
                    .error(
                            "a state window can become final while a row of its last moment may"
                                    + " still change its steps. Remove IGNORE EXPIRED 1 and"
                                    + " DELETE_MARK, or use another kind of window.");
        }
        return steps;
    }

    private GrowingSelect growingSelect(boolean mayGrow) {
        List<GrowingSelect.Call> written = new ArrayList<>();
        for (AggregateCall call : select.aggregates()) {
            List<String> inputs = call.inputs().map(SourceExpression::text).toList();
            written.add(new GrowingSelect.Call(call.text(), inputs, call.kind().needsValues()));
        }
        List<String> items =
                Stream.concat(
                                select.items().stream().map(item -> text(item.tokens())),
                                select.lags().stream().map(lag -> "LAG(" + text(lag) + ")"))
                        .toList();
        return new GrowingSelect(written, items, SourceExpression.texts(window.inputs()), mayGrow);
    }

    private TableShape windowRows() {
        List<RowField> columns = new ArrayList<>();
        for (int i = 0; i < select.partitionKeys().size(); i++) {
            columns.add(new RowField(SelectList.partitionColumn(i), entry.partitionType(i)));
        }
        for (AggregateCall call : calls) {
            String name = SelectList.aggregateColumn(select.aggregates().indexOf(call));
            columns.add(new RowField(name, call.resultType(entry)));
        }
        int precision =
                window.isCutByRows()
                        ? Math.max(3, LogicalTypeChecks.getPrecision(entry.typeOf(null)))
                        : 3;
        LogicalType bound =
                isInstant() ? new LocalZonedTimestampType(precision) : new TimestampType(precision);
        columns.add(new RowField(WindowColumns.START, bound));
        columns.add(new RowField(WindowColumns.END, bound));
        columns.add(new RowField(WindowColumns.DURATION, new BigIntType()));
        columns.add(new RowField(WindowColumns.SEQUENCE, new IntType()));
        return new TableShape(input.name(), new RowType(columns), List.of());
    }

    /**
     * Aliases, layout, the trigger, the watermark and how long state is kept are free to change.
     */
    private StateSignature signature(boolean keyedByEnd, GrowingSelect growing) {
        WindowClause.Fill fill = window.fill();
        String filling =
                fill == null ? "NONE" : fill.mode() + " " + list(fill.values(), this::text);
        String partitioning = list(select.partitionKeys(), SourceExpression::text);
        StateSignature windows =
                input.signature()
                        .with(Clause.WHERE, text(stream.where()))
                        .with(Clause.PARTITION_BY, partitioning)
                        .with(Clause.WINDOW, window.text(zone()))
                        .with(Clause.FILL, filling)
                        .withOptional(Clause.HAVING, text(select.having()))
                        .with(
                                Clause.WINDOW_KEY,
                                keyedByEnd ? WindowColumns.END : WindowColumns.START);
        List<LogicalType> types = entry.projection().resultType().getChildren();
        return growing.addTo(windows)
                .with(Clause.INPUT_TYPES, list(types, LogicalType::asSerializableString));
    }

    private String text(List<Token> expression) {
        return select.textOf(expression);
    }

    private static <T> String list(List<T> parts, Function<T, String> text) {
        return parts.stream().map(text).collect(joining(", "));
    }

    /** A TIMESTAMP has no zone, and is cut as it stands. */
    private ZoneId zone() {
        return isInstant() ? input.localZone() : ZoneOffset.UTC;
    }

    private boolean isInstant() {
        return entry.typeOf(null).is(LogicalTypeRoot.TIMESTAMP_WITH_LOCAL_TIME_ZONE);
    }
}
