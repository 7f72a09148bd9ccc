package io.tidemark.common.plan;

import io.tidemark.common.change.TableShape;
import io.tidemark.common.script.Token;
import io.tidemark.common.syntax.StreamStatement;
import java.math.BigDecimal;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.catalog.WatermarkSpec;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/**
 * The column that a stream takes its time from, and how far its watermark trails the newest time.
 */
record EventTimeColumn(String column, long watermarkDelayMs) {
    private static final Pattern DELAYED =
            Pattern.compile(
                    "(?i)`?[^`]+?`?(?: - INTERVAL '(\\d+(?:\\.\\d+)?)'"
                            + " (SECOND|MINUTE|HOUR|DAY)(?:\\([\\d, ]+\\))?)?");

    /**
     * Takes the WATERMARK column, or else the first timestamp. The stream's own WATERMARK option
     * overrides the table's delay.
     *
     * @param declared the schema of the table or view after FROM
     * @param planned the same as the planner sees it, which follows time columns through views
     * @param behind the watermarks of the tables behind a view
     */
    static EventTimeColumn of(
            StreamStatement stream,
            ResolvedSchema declared,
            ResolvedSchema planned,
            List<WatermarkSpec> behind) {
        Optional<String> rowtime = first(planned, LogicalTypeChecks::isRowtimeAttribute);
        String column =
                rowtime.or(
                                () ->
                                        first(
                                                planned,
                                                type ->
                                                        !LogicalTypeChecks.isProctimeAttribute(
                                                                type)))
                        .orElse(null);
        if (column == null) {
            throw stream.from()
                    .get(0)
                    .error(
                            "a stream needs an event time, but %s has no TIMESTAMP column. Add one, or compute one: ts AS TO_TIMESTAMP(...)."
                                    .formatted(stream.fromAlias()));
        }
        Long stated = stream.options().watermarkDelayMs();
        if (stated != null) {
            return new EventTimeColumn(column, stated);
        }
        List<WatermarkSpec> watermarks =
                declared.getWatermarkSpecs().isEmpty() && rowtime.isPresent()
                        ? behind
                        : declared.getWatermarkSpecs();
        return new EventTimeColumn(
                column, watermarks.isEmpty() ? 0 : delayMs(watermarks.get(0), stream));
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

    private static long delayMs(WatermarkSpec watermark, StreamStatement stream) {
        String expression = watermark.getWatermarkExpression().asSerializableString();
        Matcher delay = DELAYED.matcher(expression);
        if (!delay.matches()
                || !expression.startsWith(Token.quote(watermark.getRowtimeAttribute()))) {
            throw stream.position()
                    .error(
                            "the table's watermark, "
                                    + expression
                                    + ", is not a plain delay. Give the stream its own, as in"
                                    + " WATERMARK 5s.");
        }
        if (delay.group(1) == null) {
            return 0;
        }
        long unitMs =
                ChronoUnit.valueOf(delay.group(2).toUpperCase(Locale.ROOT) + "S")
                        .getDuration()
                        .toMillis();
        return new BigDecimal(delay.group(1)).multiply(BigDecimal.valueOf(unitMs)).longValue();
    }
}
