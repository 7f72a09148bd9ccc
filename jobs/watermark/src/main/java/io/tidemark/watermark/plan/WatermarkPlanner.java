package io.tidemark.watermark.plan;

import static java.util.stream.Collectors.joining;

import io.tidemark.common.change.TableShape;
import io.tidemark.common.flink.RowProgram;
import io.tidemark.common.lateness.LateDataFilterSpec;
import io.tidemark.common.lateness.WindowEnds;
import io.tidemark.common.plan.StreamContext;
import io.tidemark.common.plan.StreamPlanner;
import io.tidemark.common.state.Clause;
import io.tidemark.common.state.StateSignature;
import io.tidemark.common.syntax.StreamOptions;
import io.tidemark.common.syntax.StreamStatement;
import io.tidemark.watermark.operator.OrderedStream;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

/** Plans the streams that have no window. */
public final class WatermarkPlanner implements StreamPlanner {
    @Override
    public boolean accepts(StreamStatement stream) {
        return stream.onlyOrders();
    }

    @Override
    public Result plan(StreamStatement stream, StreamContext input) {
        WindowParts.refuseIn(stream, input.columns());
        List<String> key = input.key();
        ResultColumns columns = new ResultColumns(stream, input.columns(), key);
        RowProgram projection = input.project(columns.expressions(), List.of());
        LateDataFilterSpec lateDataSpec = input.admit(projection, WindowEnds.BY_OWN_TIME);

        List<RowType.RowField> fields = new ArrayList<>();
        for (String name : columns.names()) {
            LogicalType type = projection.resultType().getTypeAt(1 + fields.size());
            fields.add(new RowType.RowField(name, type));
        }
        int visible = fields.size();
        // Behind a view of a stream, the event time's name may be that of another column.
        List<Integer> times =
                input.readsStream() ? List.of() : columns.positionsOf(input.eventTimeColumn());
        if (times.isEmpty()) {
            LogicalType type = projection.resultType().getTypeAt(0);
            fields.add(new RowType.RowField(columns.freeName("$time"), type));
        }
        RowType rowType = new RowType(fields);

        boolean remembers = remembersSentRows(stream.options());
        String selected =
                columns.expressions().stream().map(columns::spelling).collect(joining(", "));
        String types =
                rowType.getChildren().stream()
                        .map(LogicalType::asSerializableString)
                        .collect(joining(", "));
        StateSignature signature =
                input.signature()
                        .with(Clause.WHERE, columns.spelling(stream.where()))
                        .with(Clause.SELECT, selected)
                        .with(Clause.TYPES, types)
                        .with(Clause.SENT_ROWS, remembers ? "on" : "off");
        return new Result(
                rowType,
                visible,
                times.isEmpty() ? visible : times.get(0),
                key.stream()
                        .map(column -> new KeyPart(columns.positionsOf(column), false))
                        .toList(),
                null,
                chosenKey ->
                        new OrderedStream(
                                        lateDataSpec,
                                        new TableShape(input.name(), rowType, chosenKey),
                                        remembers,
                                        signature,
                                        input.closesAtEnd())
                                .addTo(input.changes(), input.job(), input.uid()));
    }

    /** Whether the source can take back a row that the stream left out. */
    private static boolean remembersSentRows(StreamOptions options) {
        boolean sendsOnlyOnce =
                options.ignoreUpdate()
                        || (options.ignoreExpired()
                                && options.trigger() != StreamOptions.Trigger.AT_ONCE
                                && options.trigger() != StreamOptions.Trigger.MAX_DELAY);
        return !sendsOnlyOnce && !options.fillHistory();
    }
}
