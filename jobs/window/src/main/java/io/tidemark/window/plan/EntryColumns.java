package io.tidemark.window.plan;

import io.tidemark.common.flink.RowProgram;
import io.tidemark.common.plan.StreamContext;
import io.tidemark.common.script.Token;
import io.tidemark.window.aggregate.Aggregate;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.jspecify.annotations.Nullable;

/**
 * What a stream keeps of each row: the event time, the source's key, and each distinct input once.
 */
final class EntryColumns {
    private final List<String> inputs;
    private final int partitionKeys;
    private final int sourceKeys;
    private final RowProgram projection;

    /** Rows in which {@code required} is NULL are left out. */
    EntryColumns(
            StreamContext input,
            List<SourceExpression> partitionKeys,
            List<SourceExpression> inputs,
            List<Token> required) {
        Map<String, SourceExpression> distinct = new LinkedHashMap<>();
        inputs.forEach(expression -> distinct.putIfAbsent(expression.text(), expression));
        this.inputs = List.copyOf(distinct.keySet());
        this.partitionKeys = partitionKeys.size();
        this.sourceKeys = input.source().key().size();
        this.projection =
                input.project(
                        Stream.concat(partitionKeys.stream(), distinct.values().stream())
                                .map(SourceExpression::tokens)
                                .toList(),
                        required);
    }

    /** Gives the event time, then the partition keys, then the inputs. */
    RowProgram projection() {
        return projection;
    }

    int count() {
        return 1 + sourceKeys + inputs.size();
    }

    LogicalType partitionType(int key) {
        return projection.resultType().getTypeAt(1 + key);
    }

    /** Null stands for the event time. */
    int columnOf(@Nullable SourceExpression input) {
        return input == null ? 0 : 1 + sourceKeys + inputs.indexOf(input.text());
    }

    /** Null stands for the event time. */
    LogicalType typeOf(@Nullable SourceExpression input) {
        return projection
                .resultType()
                .getTypeAt(input == null ? 0 : 1 + partitionKeys + inputs.indexOf(input.text()));
    }

    Aggregate.Argument argumentOf(@Nullable SourceExpression input) {
        LogicalType type = typeOf(input);
        return new Aggregate.Argument(
                columnOf(input),
                AggregateCall.numbersOf(type),
                type instanceof DecimalType decimal ? decimal.getScale() : 0);
    }

    /** The event time and the source's key, which stand first. */
    List<Integer> orderColumns() {
        return IntStream.rangeClosed(0, sourceKeys).boxed().toList();
    }

    int conditionOf(SourceExpression condition) {
        LogicalType type = typeOf(condition);
        if (!type.is(LogicalTypeRoot.BOOLEAN)) {
            throw condition.error(
                    "expected a condition, but this is "
                            + type.asSummaryString()
                            + ". Compare it, as in x > 0.");
        }
        return columnOf(condition);
    }
}
