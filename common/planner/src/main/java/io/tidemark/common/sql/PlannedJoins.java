package io.tidemark.common.sql;

import io.tidemark.common.flink.RowProgram;
import io.tidemark.common.input.ChangeInput;
import io.tidemark.common.input.ConnectorInput;
import io.tidemark.common.input.JoinPlan;
import io.tidemark.common.input.StreamResultInput;
import io.tidemark.common.join.JoinSpec;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.flink.api.common.functions.DefaultOpenContext;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.SimpleOperatorFactory;
import org.apache.flink.streaming.api.operators.StreamOperatorFactory;
import org.apache.flink.streaming.api.transformations.PartitionTransformation;
import org.apache.flink.streaming.api.transformations.TwoInputTransformation;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.generated.GeneratedJoinCondition;
import org.apache.flink.table.runtime.generated.JoinCondition;
import org.apache.flink.table.runtime.operators.join.stream.StreamingJoinOperator;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Reads a plan of Flink's that only joins, filters and projects our own inputs, so that our
 * operators can run it. The planner's order of the joins, its keys and its generated code are kept.
 */
final class PlannedJoins {
    private static final int NO_TIME = -1;

    private final Query query;
    private final String name;
    private JoinPlan.@Nullable TimeOrigin origin;

    private PlannedJoins(Query query, String name) {
        this.query = query;
        this.name = name;
    }

    /** Empty for any other plan, and if the time is not a column of one input. */
    static Optional<JoinPlan.Timed> in(
            Transformation<?> last, Query query, String name, int timeColumn) {
        PlannedJoins joins = new PlannedJoins(query, name);
        return joins.read(last, query.rowType(), timeColumn) instanceof JoinPlan.Join plan
                        && joins.origin != null
                ? Optional.of(new JoinPlan.Timed(plan, joins.origin))
                : Optional.empty();
    }

    /** {@code time} is the event time's place in the rows of {@code last}, if it comes this way. */
    private @Nullable JoinPlan read(Transformation<?> last, RowType type, int time) {
        Deque<StreamOperatorFactory<RowData>> calcs = new ArrayDeque<>();
        int source = time;
        Transformation<?> operator = last;
        for (; operator.getInputs().size() == 1; operator = operator.getInputs().get(0)) {
            if (PlannedOperators.isCalc(operator)) {
                calcs.addFirst(Query.factoryOf(operator));
                source = source == NO_TIME ? NO_TIME : sourceOf(source, operator);
            } else if (!PlannedOperators.passesRowsOn(operator)
                    && !(operator instanceof PartitionTransformation)) {
                return null;
            }
        }
        RowProgram program = OverflowChecks.addTo(new RowProgram(List.copyOf(calcs), type), query);
        if (operator instanceof PlaceholderSource scan
                && (scan.input instanceof ConnectorInput
                        || scan.input instanceof StreamResultInput)) {
            ChangeInput input = (ChangeInput) scan.input;
            if (time != NO_TIME) {
                origin =
                        source == NO_TIME
                                ? new JoinPlan.TimeOrigin(input, program, time)
                                : new JoinPlan.TimeOrigin(
                                        input,
                                        new RowProgram(List.of(), input.shape().rowType()),
                                        source);
            }
            return new JoinPlan.Scan(input, program);
        }
        return operator instanceof TwoInputTransformation<?, ?, ?> two
                        && two.getOperatorFactory() instanceof SimpleOperatorFactory<?> factory
                        && factory.getOperator() instanceof StreamingJoinOperator join
                        && (long) field(join, "leftStateRetentionTime")
                                        + (long) field(join, "rightStateRetentionTime")
                                == 0
                ? read(two, join, program, source)
                : null;
    }

    private @Nullable JoinPlan read(
            TwoInputTransformation<?, ?, ?> operator,
            StreamingJoinOperator join,
            RowProgram program,
            int time) {
        RowType leftType = ((InternalTypeInfo<?>) field(join, "leftType")).toRowType();
        RowType rightType = ((InternalTypeInfo<?>) field(join, "rightType")).toRowType();
        int leftTime = time < leftType.getFieldCount() ? time : NO_TIME;
        int rightTime = time < leftType.getFieldCount() ? NO_TIME : time - leftType.getFieldCount();
        JoinPlan left = read(operator.getInput1(), leftType, leftTime);
        JoinPlan right = read(operator.getInput2(), rightType, rightTime);
        if (left == null || right == null) {
            return null;
        }
        boolean[] filtersNull = (boolean[]) field(join, "filterNullKeys");
        List<Integer> notNull =
                IntStream.range(0, filtersNull.length).filter(i -> filtersNull[i]).boxed().toList();
        return new JoinPlan.Join(
                left,
                right,
                new JoinSpec(
                        name,
                        new JoinSpec.Input(
                                leftType,
                                keyOf(operator.getStateKeySelector1()),
                                notNull,
                                (boolean) field(join, "leftIsOuter"),
                                leftTime != NO_TIME),
                        new JoinSpec.Input(
                                rightType,
                                keyOf(operator.getStateKeySelector2()),
                                notNull,
                                (boolean) field(join, "rightIsOuter"),
                                rightTime != NO_TIME),
                        typeOf(operator),
                        new GeneratedTest(
                                (GeneratedJoinCondition) field(join, "generatedJoinCondition")),
                        program));
    }

    /** The column of its input that a calc passes on at this place, or else {@link #NO_TIME}. */
    private static int sourceOf(int column, Transformation<?> calc) {
        List<String> selected = PlannedOperators.selectedBy(calc);
        RowType input = typeOf(calc.getInputs().get(0));
        RowType output = typeOf(calc);
        int source =
                selected.size() == output.getFieldCount()
                        ? input.getFieldIndex(selected.get(column))
                        : NO_TIME;
        return source >= 0 && input.getTypeAt(source).is(output.getTypeAt(column).getTypeRoot())
                ? source
                : NO_TIME;
    }

    private static RowType typeOf(Transformation<?> operator) {
        return operator instanceof PlaceholderSource scan && scan.input instanceof ChangeInput input
                ? input.shape().rowType()
                : ((InternalTypeInfo<?>) operator.getOutputType()).toRowType();
    }

    @SuppressWarnings("unchecked") // Every key of the planner is a row, and is taken from one.
    private static KeySelector<RowData, RowData> keyOf(KeySelector<?, ?> selector) {
        return (KeySelector<RowData, RowData>) selector;
    }

    /**
     * Flink's operator has no getters. {@code PlannerAssumptionsTest} holds that it has these
     * fields.
     */
    private static Object field(StreamingJoinOperator join, String name) {
        try {
            return FieldUtils.readField(join, name, true);
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(e);
        }
    }

    private record GeneratedTest(GeneratedJoinCondition code) implements JoinSpec.RowTest {
        @Override
        public BiPredicate<RowData, RowData> start(AbstractStreamOperator<?> host)
                throws Exception {
            JoinCondition condition = code.newInstance(host.getUserCodeClassloader());
            condition.setRuntimeContext(host.getRuntimeContext());
            condition.open(DefaultOpenContext.INSTANCE);
            return condition::apply;
        }
    }
}
