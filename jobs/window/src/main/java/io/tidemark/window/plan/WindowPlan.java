package io.tidemark.window.plan;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.tidemark.common.change.TableShape;
import io.tidemark.common.feed.ProjectStep;
import io.tidemark.common.plan.StreamInput;
import io.tidemark.common.plan.StreamPlanner;
import io.tidemark.common.runtime.Definition;
import io.tidemark.common.runtime.RowProgram;
import io.tidemark.common.script.SqlText;
import io.tidemark.common.script.Token;
import io.tidemark.common.settings.Settings;
import io.tidemark.common.syntax.StreamStatement;
import io.tidemark.window.aggregate.Aggregate;
import io.tidemark.window.engine.Tumbling;
import io.tidemark.window.engine.WindowSpec;
import io.tidemark.window.operator.WindowStream;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.LocalZonedTimestampType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.TimestampType;

/** The plan of one stream with a window. */
final class WindowPlan {
    private final StreamStatement stream;
    private final StreamInput input;
    private final SelectList select;

    /** The distinct arguments of the aggregates, by their text. */
    private final Map<String, Expression> arguments = new LinkedHashMap<>();

    private final RowProgram projection;
    private final List<Aggregate> aggregates = new ArrayList<>();
    private final List<RowType.RowField> windowColumns = new ArrayList<>();

    WindowPlan(StreamStatement stream, StreamInput input) {
        this.stream = stream;
        this.input = input;
        AggregateCall.refuseIn(stream.where(), "WHERE");
        stream.partitionBy().forEach(key -> AggregateCall.refuseIn(key, "PARTITION BY"));
        this.select = new SelectList(stream, input.columns());
        select.aggregates().stream()
                .map(AggregateCall::argument)
                .filter(Objects::nonNull)
                .forEach(argument -> arguments.putIfAbsent(argument.text(), argument));
        this.projection = compileProjection();
        describeWindowRows();
    }

    StreamPlanner.Result result() {
        TableShape windowRows = new TableShape(input.name(), new RowType(windowColumns), List.of());
        RowProgram output = compileOutput(windowRows);
        Tumbling windows = windows();
        WindowSpec spec =
                new WindowSpec(
                        windows,
                        List.copyOf(aggregates),
                        firstArgumentInEntry() + arguments.size(),
                        stream.trigger() == StreamStatement.Trigger.AT_ONCE,
                        stream.ignoreExpired());
        boolean closesAtEnd =
                input.job().settings().get(Settings.END_OF_INPUT) == Settings.EndOfInput.CLOSE;
        WindowStream planned =
                new WindowStream(
                        input.name(),
                        input.source(),
                        projection,
                        select.partitionKeys().size(),
                        input.startClock(),
                        input.watermarkMs(),
                        spec,
                        windowRows.rowType(),
                        definition(windows),
                        closesAtEnd);
        return new StreamPlanner.Result(
                output.resultType(),
                select.key(),
                () ->
                        ProjectStep.apply(
                                planned.addTo(input.changes(), input.job(), input.uid()),
                                windowRows,
                                output,
                                input.job(),
                                input.uid() + "/result"));
    }

    private RowProgram compileProjection() {
        SqlText list = input.selectList().add(Token.quote(input.eventTimeColumn()) + " AS `$time`");
        int column = 0;
        for (Expression expression :
                Stream.concat(select.partitionKeys().stream(), arguments.values().stream())
                        .toList()) {
            list.add(", ").add(expression.tokens()).add(" AS `$" + column++ + "`");
        }
        return input.selectWhere(list, stream.where());
    }

    private void describeWindowRows() {
        RowType projected = projection.resultType();
        int keys = select.partitionKeys().size();
        for (int i = 0; i < keys; i++) {
            windowColumns.add(
                    new RowType.RowField(
                            SelectList.partitionColumn(i), projected.getTypeAt(1 + i)));
        }
        for (AggregateCall call : select.aggregates()) {
            Expression argument = call.argument();
            int index =
                    argument == null
                            ? -1
                            : List.copyOf(arguments.keySet()).indexOf(argument.text());
            LogicalType type = projected.getTypeAt(index < 0 ? 0 : 1 + keys + index);
            windowColumns.add(
                    new RowType.RowField(
                            SelectList.aggregateColumn(aggregates.size()), call.resultType(type)));
            aggregates.add(
                    call.bind(index < 0 ? 0 : firstArgumentInEntry() + index, type, input.name()));
        }
        LogicalType bound = isInstant() ? new LocalZonedTimestampType(3) : new TimestampType(3);
        windowColumns.add(new RowType.RowField(SelectList.START, bound));
        windowColumns.add(new RowType.RowField(SelectList.END, bound));
        windowColumns.add(new RowType.RowField(SelectList.DURATION, new BigIntType()));
    }

    private RowProgram compileOutput(TableShape windowRows) {
        SqlText list = input.selectList();
        String separator = "";
        for (SelectList.Item item : select.items()) {
            list.add(separator).add(item.tokens()).add(" AS " + Token.quote(item.name()));
            separator = ", ";
        }
        if (select.bareColumns().isEmpty()) {
            return input.select(list, windowRows);
        }
        // A misspelt aggregate also leaves its column bare. Let Flink find that mistake first.
        List<RowType.RowField> withSource = new ArrayList<>(windowColumns);
        input.columns().getFields().stream()
                .filter(field -> windowRows.rowType().getFieldIndex(field.getName()) < 0)
                .forEach(withSource::add);
        input.select(list, new TableShape(input.name(), new RowType(withSource), List.of()));
        Token bare = select.bareColumns().get(0);
        throw bare.error(
                "column "
                        + bare
                        + " has many values in a window. Add it to PARTITION BY, or pick one, as in"
                        + " last("
                        + bare.value()
                        + ").");
    }

    private Tumbling windows() {
        StreamStatement.Interval interval = requireNonNull(stream.window());
        if (isInstant()
                && interval.sizeMs() % Duration.ofDays(1).toMillis() == 0
                && !input.localZone().normalized().equals(ZoneOffset.UTC)) {
            throw interval.position()
                    .error(
                            "days of a TIMESTAMP_LTZ in a zone other than UTC are not supported in"
                                + " this version. Cast the time to TIMESTAMP in a view, which gives"
                                + " local time.");
        }
        return new Tumbling(interval.sizeMs(), interval.offsetMs());
    }

    /** Aliases, layout, the trigger, the watermark and IGNORE EXPIRED are free to change. */
    private Definition definition(Tumbling windows) {
        return new Definition("stream '" + input.name() + "'", input.job().name())
                .with("FROM", input.definition())
                .with("the source's key", String.join(", ", input.source().keyNames()))
                .with("the event time", input.eventTimeColumn())
                .with("WHERE", select.expression(stream.where()).text())
                .with(
                        "PARTITION BY",
                        select.partitionKeys().stream()
                                .map(Expression::text)
                                .collect(joining(", ")))
                .with(
                        "the window",
                        "INTERVAL(" + windows.sizeMs() + "a, " + windows.offsetMs() + "a)")
                .with(
                        "the list of aggregates",
                        select.aggregates().stream()
                                .map(AggregateCall::text)
                                .collect(joining(", ")))
                .with(
                        "the select list",
                        select.items().stream()
                                .map(item -> select.expression(item.tokens()).text())
                                .collect(joining(", ")))
                .with(
                        "the list of input types",
                        projection.resultType().getChildren().stream()
                                .map(LogicalType::asSerializableString)
                                .collect(joining(", ")));
    }

    private int firstArgumentInEntry() {
        return 1 + input.source().key().size();
    }

    private boolean isInstant() {
        return projection
                .resultType()
                .getTypeAt(0)
                .is(LogicalTypeRoot.TIMESTAMP_WITH_LOCAL_TIME_ZONE);
    }
}
