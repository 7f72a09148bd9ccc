package io.tidemark.common.plan;

import io.tidemark.common.change.TableShape;
import io.tidemark.common.script.Token;
import io.tidemark.common.sql.Query;
import io.tidemark.common.sql.SqlSession;
import io.tidemark.common.sql.WatermarkDelay;
import io.tidemark.common.syntax.FromClause;
import io.tidemark.common.syntax.StreamStatement;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.catalog.WatermarkSpec;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/**
 * The column that a stream takes its time from, and how far its watermark trails the newest time.
 */
record EventTimeColumn(String column, long watermarkDelayMs) {

    /**
     * Takes the column that the stream names, or else the WATERMARK column, or else the first
     * timestamp. The stream's own WATERMARK option overrides the table's delay.
     *
     * @param all selects every column of the relation that has the time
     */
    static EventTimeColumn of(
            StreamStatement stream, FromClause.Relation relation, Query all, SqlSession session) {
        ResolvedSchema planned = all.schema();
        Optional<String> rowtime = first(planned, LogicalTypeChecks::isRowtimeAttribute);
        String column =
                stream.time().isGiven()
                        ? chosen(stream, all.rowType(), session)
                        : rowtime.or(
                                        () ->
                                                first(
                                                        planned,
                                                        type ->
                                                                !LogicalTypeChecks
                                                                        .isProctimeAttribute(type)))
                                .orElse(null);
        if (column == null) {
            throw relation.source()
                    .get(0)
                    .error(
                            "a stream needs an event time, but %s has no TIMESTAMP column. %s"
                                    .formatted(
                                            relation.alias(),
                                            stream.from().isJoin()
                                                    ? "Name another table's after the window, as in"
                                                            + " INTERVAL(1h) ON o.placed."
                                                    : "Add one, or compute one: ts AS"
                                                            + " TO_TIMESTAMP(...)."));
        }
        Long stated = stream.options().watermarkDelayMs();
        if (stated != null) {
            return new EventTimeColumn(column, stated);
        }
        List<WatermarkSpec> watermarks =
                rowtime.filter(column::equals).isPresent()
                        ? session.watermarksBehind(all)
                        : List.of();
        return new EventTimeColumn(
                column,
                watermarks.isEmpty()
                        ? 0
                        : WatermarkDelay.msOf(
                                watermarks.get(0),
                                stream.position(),
                                "Give the stream its own, as in WATERMARK 5s."));
    }

    /** The column that ON names, checked to be a time. */
    static String chosen(StreamStatement stream, RowType columns, SqlSession session) {
        Token name = stream.time().name();
        int index = columns.getFieldIndex(name.value());
        if (index < 0) {
            throw session.unknownColumn(name);
        }
        LogicalType type = columns.getTypeAt(index);
        if (!TableShape.isTimestamp(type)
                && !(stream.time().asTimestamp() && type.is(LogicalTypeRoot.DATE))) {
            throw name.error(
                    "an event time is a timestamp, but column %s is %s. Name another, or cast it in a view."
                            .formatted(name, type.asSummaryString()));
        }
        return name.value();
    }

    private static Optional<String> first(ResolvedSchema schema, Predicate<LogicalType> fits) {
        return schema.getColumns().stream()
                .filter(
                        column ->
                                TableShape.isTimestamp(column.getDataType().getLogicalType())
                                        && fits.test(column.getDataType().getLogicalType()))
                .map(Column::getName)
                .findFirst();
    }
}
