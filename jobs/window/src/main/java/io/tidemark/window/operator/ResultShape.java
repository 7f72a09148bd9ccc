package io.tidemark.window.operator;

import io.tidemark.common.change.TableShape;
import io.tidemark.common.flink.RowProgram;
import java.io.Serializable;
import java.util.List;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * How the engine's windows become the rows of a result.
 *
 * @param windows the partition keys, then the aggregates, then start, end, duration and sequence
 * @param select the select list, over those
 * @param filled the columns of its rows that {@code FILL} sets
 * @param emptySelect the select list of an empty window, with the values of {@code FILL} or NULL in
 *     those columns; null if gaps are not filled
 * @param last null unless there is a {@code HAVING} or a {@code lag}
 */
public record ResultShape(
        TableShape windows,
        RowProgram select,
        List<Integer> filled,
        @Nullable RowProgram emptySelect,
        @Nullable LastSteps last)
        implements Serializable {

    /**
     * What follows {@code FILL}.
     *
     * @param filter drops windows ahead of {@code lag}, and appends the arguments of that
     * @param lags how many of those there are
     * @param lagged the rows of the filter, and after them the arguments' previous values
     * @param finish gives the result from those
     */
    public record LastSteps(RowProgram filter, int lags, RowType lagged, RowProgram finish)
            implements Serializable {}

    public RowType resultType() {
        return last == null ? select.resultType() : last.finish.resultType();
    }
}
