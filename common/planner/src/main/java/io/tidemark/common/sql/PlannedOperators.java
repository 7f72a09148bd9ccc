package io.tidemark.common.sql;

import static java.util.stream.Collectors.joining;

import io.tidemark.common.error.Position;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.flink.api.dag.Transformation;

/**
 * Recognizes the operators that Flink's planner produces. Flink hides the planner's classes, so an
 * operator shows only its kind, such as {@code stream-exec-calc_calc}, and a description, such as
 * {@code Calc(select=[id])}.
 *
 * <p>Callers conclude from an operator's absence: without an upsert materializer, a query is unique
 * by its key. A renamed operator would look absent, so {@link #demandKnown} stops every plan that
 * has a name which is not listed here.
 */
final class PlannedOperators {
    private static final String UID_PREFIX = "planned|";

    /** The value for {@code table.exec.uid.format} that puts an operator's kind into its uid. */
    static final String UID_FORMAT = UID_PREFIX + "<id>|<type>_<transformation>";

    /** Node types whose descriptions this package reads. Each starts with the type's name. */
    static final List<String> DESCRIBED_TYPES =
            words(
                    """
                    calc deduplicate global-window-aggregate group-aggregate group-window-aggregate
                    interval-join local-group-aggregate match over-aggregate temporal-join
                    temporal-sort window-aggregate window-deduplicate window-join window-rank
                    window-table-function
                    """);

    /** The other node types of Flink 2.2, except the sink. */
    static final List<String> OTHER_TYPES =
            words(
                    """
                    async-calc async-correlate changelog-normalize correlate delta-join
                    drop-update-before exchange expand global-group-aggregate
                    incremental-group-aggregate join limit local-window-aggregate lookup-join
                    mini-batch-assigner ml-predict-table-function multi-join process-table-function
                    python-calc python-correlate python-group-aggregate
                    python-group-window-aggregate python-over-aggregate rank sort sort-limit
                    table-source-scan union values vector-search-table-function watermark-assigner
                    """);

    /** What a sink node puts ahead of the sink itself. */
    private static final List<String> SINK_PARTS =
            words("constraint-validator partitioner upsert-materialize timestamp-inserter");

    private static final Pattern SELECT_LIST =
            Pattern.compile("Calc\\(select=\\[(.*?)](?:, where=.*)?\\)$");
    private static final Pattern ARGUMENTS = Pattern.compile("\\([^()]*\\)");

    private PlannedOperators() {}

    private static List<String> words(String text) {
        return List.of(text.strip().split("\\s+"));
    }

    /** Throws a script error if a plan has an operator or a description that is not known here. */
    static void demandKnown(Transformation<?> plan, Position statement) {
        List<Transformation<?>> planned =
                plan.getTransitivePredecessors().stream()
                        .filter(operator -> !kindOf(operator).isEmpty())
                        .toList();
        String unknown =
                planned.isEmpty()
                        ? "operators without a uid"
                        : planned.stream()
                                .filter(operator -> !isKnown(operator))
                                .map(PlannedOperators::kindOf)
                                .distinct()
                                .collect(joining(", "));
        if (!unknown.isEmpty()) {
            throw statement.error(
                    "this Flink plans the statement in a way that Tidemark does not know (%s), so its result could be wrong. Run the job on Flink 2.2."
                            .formatted(unknown));
        }
    }

    private static boolean isKnown(Transformation<?> operator) {
        String type = typeOf(operator);
        String part = StringUtils.substringAfter(kindOf(operator), "_");
        if (type.equals("sink")) {
            return SINK_PARTS.contains(part);
        } else if (!DESCRIBED_TYPES.contains(type)) {
            return OTHER_TYPES.contains(type);
        }
        String name = Stream.of(type.split("-")).map(StringUtils::capitalize).collect(joining());
        String columns = isProjecting(operator) ? ".*select=\\[" : "";
        // These two nodes also add helper operators, which have descriptions of their own.
        return (List.of("interval-join", "match").contains(type) && !part.equals(type))
                || Pattern.compile("(?s)(\\[\\p{Nd}+]:)?" + name + "\\(" + columns)
                        .matcher(descriptionOf(operator))
                        .lookingAt();
    }

    /** Whether its result depends on its input alone, and waits for no watermark and no timer. */
    static boolean isPrompt(Transformation<?> operator) {
        return kindOf(operator).isEmpty()
                || operator instanceof PlaceholderSource
                || passesRowsOn(operator)
                || typeOf(operator)
                        .matches(
                                "calc|correlate|(multi-)?join|((local|global|incremental)-)?group-aggregate|rank|union|expand|exchange|changelog-normalize|drop-update-before|sink");
    }

    /** Whether it projects and filters single rows. */
    static boolean isCalc(Transformation<?> operator) {
        return typeOf(operator).equals("calc");
    }

    /**
     * The items of a calc's select list. One that passes a column on, perhaps cast, is that
     * column's name.
     */
    static List<String> selectedBy(Transformation<?> calc) {
        Matcher list = SELECT_LIST.matcher(descriptionOf(calc).replaceAll("'[^']*'", "#"));
        String items =
                list.find()
                        ? list.group(1).replaceAll("CAST\\(([^()]+?) AS \\w+\\(\\d\\)\\)", "$1")
                        : "";
        while (ARGUMENTS.matcher(items).find()) {
            items = ARGUMENTS.matcher(items).replaceAll("#");
        }
        return Stream.of(items.split(", ", -1))
                .map(item -> item.replaceFirst(" AS .*", ""))
                .toList();
    }

    /** Whether it reads only the columns that its description names. */
    static boolean isProjecting(Transformation<?> operator) {
        return typeOf(operator).matches("calc|(local-)?group-aggregate");
    }

    /** Whether it only adds watermarks, and passes every row on unchanged. */
    static boolean passesRowsOn(Transformation<?> operator) {
        return typeOf(operator).matches("(watermark|mini-batch)-assigner");
    }

    /** The planner adds this ahead of a keyed sink unless the rows are unique by the sink's key. */
    static boolean isUpsertMaterializer(Transformation<?> operator) {
        return kindOf(operator).equals("stream-exec-sink_upsert-materialize");
    }

    static String descriptionOf(Transformation<?> operator) {
        return String.valueOf(operator.getDescription());
    }

    /** Its description, less the texts in quotes, which may hold anything. */
    static String withoutLiterals(Transformation<?> operator) {
        return descriptionOf(operator).replaceAll("'[^']*'", "");
    }

    /**
     * Gives a statement's operators uids of the form {@code prefix/kind#n}. The planner numbers
     * operators across the whole script, so its own uids would shift with every edit.
     */
    static void stabilizeUids(List<Transformation<?>> sinks, String prefix) {
        Set<Transformation<?>> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        Map<String, Integer> counts = new HashMap<>();
        sinks.forEach(sink -> stabilizeUids(sink, prefix, seen, counts));
    }

    private static void stabilizeUids(
            Transformation<?> operator,
            String prefix,
            Set<Transformation<?>> seen,
            Map<String, Integer> counts) {
        if (!seen.add(operator)) {
            return;
        }
        operator.getInputs().forEach(input -> stabilizeUids(input, prefix, seen, counts));
        String kind = kindOf(operator);
        if (!kind.isEmpty()) {
            operator.setUid(prefix + "/" + kind + "#" + counts.merge(kind, 1, Integer::sum));
        }
    }

    private static String typeOf(Transformation<?> operator) {
        return kindOf(operator).replaceAll("^stream-exec-|_.*", "");
    }

    /** Empty for an operator to which the planner gave no uid. */
    private static String kindOf(Transformation<?> operator) {
        String uid = operator.getUid();
        return uid != null && uid.startsWith(UID_PREFIX)
                ? uid.substring(uid.lastIndexOf('|') + 1)
                : "";
    }
}
