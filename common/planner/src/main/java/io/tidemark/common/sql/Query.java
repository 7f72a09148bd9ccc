package io.tidemark.common.sql;

import io.tidemark.common.change.Event;
import io.tidemark.common.change.EventSerializer;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.error.ScriptException;
import io.tidemark.common.flink.Bounds;
import io.tidemark.common.flink.RowProgram;
import io.tidemark.common.input.Ancestry;
import io.tidemark.common.input.ChangeInput;
import io.tidemark.common.input.JoinPlan;
import io.tidemark.common.input.ProjectOperator;
import io.tidemark.common.input.RowsToChangesOperator;
import io.tidemark.common.input.TableInput;
import io.tidemark.common.normalize.KeyPairingOperator;
import io.tidemark.common.normalize.KeyRouter;
import io.tidemark.common.script.SqlText;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.operators.StreamOperatorFactory;
import org.apache.flink.streaming.api.transformations.OneInputTransformation;
import org.apache.flink.streaming.api.transformations.PartitionTransformation;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.operations.QueryOperation;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeUtils;
import org.jspecify.annotations.Nullable;

/**
 * A query whose result goes to one of our operators. If it only projects and filters one input, it
 * runs as a {@link RowProgram} on whole changes. Any other runs as the planner's own operators.
 */
public final class Query {
    /** A query that only projects and filters: its one input, and its compiled expressions. */
    public record RowWise(ChangeInput input, RowProgram program) {}

    private final SqlSession session;
    private final SqlText text;
    private final QueryOperation operation;
    private final RowType rowType;
    private final Set<TableInput> inputs = new LinkedHashSet<>();
    private @Nullable TapSink probe;
    private boolean expectsNullKeys;

    /** The result is cast to the stored columns of {@code schema}, and all of them may be NULL. */
    Query(SqlSession session, SqlText text, QueryOperation operation, ResolvedSchema schema) {
        this(session, text, operation, nullableColumnsOf(schema));
    }

    private Query(SqlSession session, SqlText text, QueryOperation operation, RowType rowType) {
        this.session = session;
        this.text = text;
        this.operation = operation;
        this.rowType = rowType;
    }

    private static RowType nullableColumnsOf(ResolvedSchema schema) {
        RowType declared = (RowType) schema.toPhysicalRowDataType().getLogicalType();
        return new RowType(
                false,
                declared.getFields().stream()
                        .map(
                                field ->
                                        new RowType.RowField(
                                                field.getName(),
                                                LogicalTypeUtils.removeTimeAttributes(
                                                                field.getType())
                                                        .copy(true)))
                        .toList());
    }

    public RowType rowType() {
        return rowType;
    }

    public ResolvedSchema schema() {
        return operation.getResolvedSchema();
    }

    /** True only if the result certainly never changes a row. See {@link TapSink} for the doubt. */
    public boolean insertOnly() {
        return probe().insertOnly();
    }

    /** A function in its plan that may give another value for the same row, if there is one. */
    public Optional<String> changingFunction() {
        return ChangingFunctions.anyIn(probe().input());
    }

    /** The operators' descriptions, last operator first, with string literals removed. */
    Stream<String> descriptions() {
        return probe().input().getTransitivePredecessors().stream()
                .map(PlannedOperators::withoutLiterals);
    }

    /** The position at which a row-wise query selects an input column, perhaps cast; or else -1. */
    public int positionOf(String column) {
        return probe().input().getTransitivePredecessors().stream()
                .filter(PlannedOperators::isCalc)
                .findFirst()
                .map(calc -> PlannedOperators.selectedBy(calc).indexOf(column))
                .orElseGet(
                        () ->
                                rowWise()
                                        .orElseThrow()
                                        .input()
                                        .shape()
                                        .rowType()
                                        .getFieldIndex(column));
    }

    /**
     * Its plan, if it only joins, filters and projects our own inputs, one of which has the event
     * time.
     */
    public Optional<JoinPlan.Timed> joins(String name, int timeColumn) {
        return probeWithNullableKeys(
                        plan -> PlannedJoins.in(plan.input(), this, name, timeColumn).isPresent())
                .or(() -> Optional.of(probe()))
                .flatMap(plan -> PlannedJoins.in(plan.input(), this, name, timeColumn));
    }

    /** Empty unless each checkpoint has its whole result for the rows that came before. */
    public Optional<Ancestry> ancestry() {
        List<Ancestry> known =
                inputs().stream()
                        .flatMap(
                                input ->
                                        input instanceof ChangeInput ours
                                                ? ours.ancestry().stream()
                                                : Stream.empty())
                        .toList();
        return known.size() == inputs().size()
                        && probe().input().getTransitivePredecessors().stream()
                                .allMatch(PlannedOperators::isPrompt)
                ? known.stream()
                        .reduce(Ancestry::and)
                        .map(
                                all ->
                                        all.keepingBy(
                                                changingFunction()
                                                        .map(function -> "the query's " + function)
                                                        .orElse(null)))
                : Optional.empty();
    }

    /** The inputs that it scans. */
    public Set<TableInput> inputs() {
        probe();
        return inputs;
    }

    public Optional<RowWise> rowWise() {
        return rowWiseIn(probe());
    }

    /** Whether it passes an input's rows on unchanged, unless their key holds a NULL. */
    public boolean isCopy() {
        Predicate<RowWise> unchanged = query -> query.program().isIdentity();
        return rowWise().filter(unchanged).isPresent()
                || (expectsNullKeys
                        && rowWiseIn(session.probe(this, List.of(), new HashSet<>()))
                                .filter(unchanged)
                                .isPresent());
    }

    private Optional<RowWise> rowWiseIn(TapSink plan) {
        Deque<StreamOperatorFactory<RowData>> calcs = new ArrayDeque<>();

        Transformation<?> operator = plan.input();
        for (; !(operator instanceof PlaceholderSource); operator = operator.getInputs().get(0)) {
            if (PlannedOperators.isCalc(operator)) {
                calcs.addFirst(factoryOf(operator));

            } else if (!PlannedOperators.passesRowsOn(operator)) {
                return Optional.empty();
            }
        }
        return ((PlaceholderSource) operator).input instanceof ChangeInput tableInput
                ? Optional.of(new RowWise(tableInput, new RowProgram(List.copyOf(calcs), rowType)))
                : Optional.empty();
    }

    @SuppressWarnings("unchecked") // Every operator of the planner takes and gives RowData.
    static StreamOperatorFactory<RowData> factoryOf(Transformation<?> calc) {
        return ((OneInputTransformation<RowData, RowData>) calc).getOperatorFactory();
    }

    /** Whether the planner knows that these columns tell the result's rows apart. */
    public boolean isUniqueBy(List<Integer> key) {
        return session
                .probe(this, key, new HashSet<>())
                .input()
                .getTransitivePredecessors()
                .stream()
                .noneMatch(PlannedOperators::isUpsertMaterializer);
    }

    /**
     * The fewest columns that identify a row; empty if there are none or if rows never change. The
     * planner does not reveal its keys, so this bisects with {@link #isUniqueBy}.
     */
    public List<Integer> findKey() {
        List<Integer> all = IntStream.range(0, rowType.getFieldCount()).boxed().toList();
        return insertOnly() || !isUniqueBy(all) ? List.of() : withoutNeedless(all, all);
    }

    /** Whether each row of its result comes from one row of an input. */
    public boolean isStateless() {
        return probe().input().getTransitivePredecessors().stream()
                .noneMatch(PartitionTransformation.class::isInstance);
    }

    /** Equal for two queries that have the same plan. */
    public String outline() {
        return outlineOf(probe().input());
    }

    private static String outlineOf(Transformation<?> operator) {
        return PlannedOperators.descriptionOf(operator).replaceAll("\\[\\p{Nd}+]:", "")
                + operator.getInputs().stream().map(Query::outlineOf).toList();
    }

    private List<Integer> withoutNeedless(List<Integer> key, List<Integer> suspects) {
        List<Integer> rest = key.stream().filter(column -> !suspects.contains(column)).toList();
        if (!rest.isEmpty() && isUniqueBy(rest)) {
            return rest;
        }
        int half = suspects.size() / 2;
        return half == 0
                ? key
                : withoutNeedless(
                        withoutNeedless(key, suspects.subList(half, suspects.size())),
                        suspects.subList(0, half));
    }

    /**
     * Tells its inputs which columns it reads, or refuses it if its result could not be kept right.
     * Called for each query that the job will run.
     */
    public void noteUse() {
        refuse(
                ChangingFunctions.aheadOfStateIn(probe().input()),
                "Compare with a fixed time, store that value in a column of the source, or only"
                        + " select it in the outermost query.");
        if (!isStateless()) {
            var unused = retractionKey();
        }
        ColumnReads.noteAheadOf(probe().input());
    }

    /**
     * The columns by which to find the row that a change takes back, if another one may have a new
     * value by then; or else empty. Refuses the query if it has no such key.
     */
    public List<Integer> retractionKey() {
        Optional<String> function =
                ChangingFunctions.behindChangesIn(probe().input()).filter(unused -> !insertOnly());
        List<Integer> key = function.isEmpty() ? List.of() : findKey();
        refuse(
                function.filter(unused -> key.isEmpty()),
                "Leave that column out, and fill it by a default of the target. Unless the query"
                        + " joins, selecting its table's key or all of its GROUP BY also helps.");
        return key;
    }

    private void refuse(Optional<String> function, String remedy) {
        if (function.isPresent()) {
            throw text.start()
                    .error(
                            "this query depends on %s, whose value would differ when a row is taken back. %s"
                                    .formatted(function.get(), remedy));
        }
    }

    public void demandBeforeImages() {
        for (TableInput input : inputs()) {
            if (input instanceof ChangeInput tableInput) {
                tableInput.demandBeforeImages();
            }
        }
    }

    /**
     * Adds the query to the job. With a key, by which it must be unique, updates are paired by it.
     */
    public DataStream<Event> changes(TableShape result, String uid) {
        Optional<RowWise> rowWise = rowWise();
        if (rowWise.isPresent()) {
            ChangeInput tableInput = rowWise.get().input();
            return ProjectOperator.apply(
                    tableInput.changesFor(uid),
                    tableInput.shape(),
                    rowWise.get().program(),
                    session.job(),
                    uid);
        }
        DataStream<Event> changes = planned(List.of(), uid);
        return result.hasKey() && !insertOnly() ? paired(changes, result, uid) : changes;
    }

    /** Adds the query to the job, with the newest row of each key and no before-images. */
    public DataStream<Event> upserts(TableShape result, String uid) {
        return paired(planned(result.key(), uid), result, uid);
    }

    private DataStream<Event> planned(List<Integer> key, String uid) {

        return new RowsToChangesOperator(rowType)
                .chainedTo(tapRows(key, isBounded(), uid), uid + "/changes", EventSerializer.TYPE);
    }

    private static DataStream<Event> paired(
            DataStream<Event> changes, TableShape result, String uid) {
        return new KeyPairingOperator()
                .after(
                        KeyRouter.shuffle(changes, result, uid),
                        uid + "/pair",
                        EventSerializer.TYPE);
    }

    DataStream<RowData> tapRows(List<Integer> key, boolean bounded, String uid) {
        return new DataStream<>(
                session.job().environment(), session.tap(this, key, bounded, uid).input());
    }

    /** Whether all its sources end. Adds them to the job, since only their operators can tell. */
    public boolean isBounded() {
        List<Transformation<?>> sources = new ArrayList<>();
        inputs().forEach(input -> sources.add(input.addToJob()));
        return sources.stream().allMatch(Bounds::ends);
    }

    SqlText text() {
        return text;
    }

    QueryOperation operation() {
        return operation;
    }

    private TapSink probe() {
        if (probe == null) {
            Optional<TapSink> rowWise = probeWithNullableKeys(plan -> rowWiseIn(plan).isPresent());
            expectsNullKeys = rowWise.isPresent();
            probe = rowWise.orElseGet(() -> session.probe(this, List.of(), inputs));
        }
        return probe;
    }

    /** Empty unless our own operators can run the plan. See {@link NullableKeys}. */
    private Optional<TapSink> probeWithNullableKeys(Predicate<TapSink> isOurs) {
        try {
            return session.parseWithNullableKeys(text)
                    .map(parsed -> new Query(session, text, parsed, rowType))
                    .map(query -> session.probe(query, List.of(), inputs))
                    .filter(isOurs);
        } catch (ScriptException e) {
            // As declared, the query either works or fails with the same error.
            return Optional.empty();
        }
    }
}
