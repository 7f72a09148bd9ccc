package io.tidemark.common.sql;

import io.tidemark.common.input.ChangeInput;
import io.tidemark.common.input.ConnectorInput;
import io.tidemark.common.script.SqlText;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/**
 * The Flink operators that silently drop rows behind their watermark. Our connectors' tables
 * regularly have such rows: a snapshot comes in key order, and a correction keeps its old time. So
 * a plan in which one of these operators reads such a table is refused, unless the table only grows
 * and a {@link LateRowGuard} can stand between them.
 *
 * <p>The planner's classes are hidden, so each is known by its operator's description.
 */
enum FlinkEventTimeOperator {
    WINDOW(
            "(Global|Group)?WindowAggregate|WindowTableFunction(?=\\(window=\\[SESSION)",
            "a window of Flink's",
            "Group by window_start and window_end of TABLE(TUMBLE(...)), HOP or SESSION in the same"
                + " query, or write a CREATE STREAM. Both correct their windows. For CUMULATE, join"
                + " such a result with itself."),
    WITHIN_WINDOW(
            "Window(Rank|Deduplicate|Join)",
            "a ranking or a join by window",
            "Use the table itself, with FLOOR(ts TO HOUR) or the like in place of window_start and"
                    + " window_end."),
    INTERVAL_JOIN("IntervalJoin", "an interval join", Advice.PLAIN_TIME),
    OVER("OverAggregate", "OVER by event time", Advice.PLAIN_TIME),
    SORT(
            "TemporalSort",
            "ORDER BY event time",
            "Remove the ORDER BY. To pass changes on in the order of their time, write them to a"
                    + " topic through the watermark job."),
    /** It waits for the watermark to tell that no earlier row will come. */
    FIRST_ROW(
            "Deduplicate(?=\\(keep=\\[FirstRow.*outputInsertOnly=\\[true)",
            "keeping the first row by event time",
            Advice.PLAIN_TIME),
    TEMPORAL_JOIN(
            "TemporalJoin",
            "a join FOR SYSTEM_TIME AS OF an event time",
            "Use a plain JOIN. For the version of a given time, join a table of all versions on"
                    + " the times between which each is valid."),
    MATCH(
            "Match(?: Recognize)?",
            "MATCH_RECOGNIZE",
            "Write a CREATE STREAM with EVENT_WINDOW or STATE_WINDOW, which corrects its results.");

    private static final class Advice {
        static final String PLAIN_TIME =
                "Read the table through a view with CAST(ts AS TIMESTAMP(3)) in place of its"
                        + " WATERMARK column, or remove WATERMARK FOR. Flink then keeps every row.";
    }

    private final Pattern described;
    private final Pattern refusedByFlink;
    private final String form;
    private final String advice;

    FlinkEventTimeOperator(String name, String form, String advice) {
        this.described = Pattern.compile("^(\\[\\p{Nd}+]:)?(" + name + ")\\(");
        this.refusedByFlink =
                Pattern.compile(
                        "(?s)("
                                + name.replaceFirst("\\(\\?=.*", "")
                                + ") doesn't support consuming");
        this.form = form;
        this.advice = advice;
    }

    /**
     * Refuses a plan in which one of them reads rows of ours that can change. Returns the other
     * tables that they read.
     */
    static Set<ConnectorInput> check(
            Transformation<?> plan, SqlText text, Predicate<ConnectorInput> hasWatermark) {
        Set<ConnectorInput> growing = new LinkedHashSet<>();
        for (Transformation<?> operator : plan.getTransitivePredecessors()) {
            for (FlinkEventTimeOperator kind : values()) {
                if (kind.described.matcher(PlannedOperators.descriptionOf(operator)).find()
                        && goesByWatermark(operator)) {
                    for (ChangeInput input : ownInputsBehind(operator)) {
                        if (!(input instanceof ConnectorInput table
                                && table.insertOnly()
                                && hasWatermark.test(table))) {
                            throw text.start().error(kind.refusal(input.shape().name()));
                        }
                        growing.add(table);
                    }
                }
            }
        }
        return growing;
    }

    /** Adds the remedy where Flink itself rejects one of these operators over updating rows. */
    static Optional<String> adviceOn(String flinkError) {
        return Stream.of(values())
                .filter(kind -> kind.refusedByFlink.matcher(flinkError).find())
                .findFirst()
                .map(kind -> kind.form + " cannot read rows that change. " + kind.advice);
    }

    private String refusal(String table) {
        return "%s would drop the rows of table '%s' that come behind its watermark, as those of a snapshot and late changes do. %s"
                .formatted(form, table, advice);
    }

    private static List<ChangeInput> ownInputsBehind(Transformation<?> operator) {
        return operator.getTransitivePredecessors().stream()
                .flatMap(
                        earlier ->
                                earlier instanceof PlaceholderSource scan
                                                && scan.input instanceof ChangeInput own
                                        ? Stream.of(own)
                                        : Stream.empty())
                .toList();
    }

    /**
     * False for processing time. An operator that names no time column inherits its inputs' answer.
     */
    private static boolean goesByWatermark(Transformation<?> operator) {
        String description = PlannedOperators.descriptionOf(operator);
        List<Transformation<?>> inputs = operator.getInputs();
        if (description.contains("isRowTime=false") || description.contains("order=[PROCTIME]")) {
            return false;
        }
        return namesEventTime(description, inputs)
                .orElseGet(() -> inputs.stream().anyMatch(FlinkEventTimeOperator::goesByWatermark));
    }

    private static Optional<Boolean> namesEventTime(
            String description, List<Transformation<?>> inputs) {
        if (description.contains("isRowTime=true")
                || description.contains("order=[ROWTIME]")
                || inputs.isEmpty()
                || !(inputs.get(0).getOutputType() instanceof InternalTypeInfo<?> rows)) {
            return Optional.of(true);
        } else if (description.contains("WindowRank(")) {
            // Its order is that of the ranks, and says nothing of its windows' time.
            return Optional.empty();
        }
        return rows.toRowType().getFields().stream()
                .filter(
                        column ->
                                Stream.of("time_col=[%s]", "orderBy=[%s ASC", "'w$, %s,")
                                        .map(place -> place.formatted(column.getName()))
                                        .anyMatch(description::contains))
                .findFirst()
                .map(
                        column ->
                                LogicalTypeChecks.canBeTimeAttributeType(column.getType())
                                        && LogicalTypeChecks.isRowtimeAttribute(column.getType()));
    }
}
