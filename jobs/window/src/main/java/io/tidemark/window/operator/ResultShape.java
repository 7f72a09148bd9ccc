package io.tidemark.window.operator;

import io.tidemark.common.change.TableShape;
import io.tidemark.common.flink.RowProgram;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How the engine's windows become the rows of a result.
 *
 * @param windows the partition keys, then the aggregates, then start, end, duration and sequence
 * @param select the select list, over those
 * @param filled the columns of the result that {@code FILL} sets
 * @param emptySelect the select list of an empty window, with the values of {@code FILL} or NULL in
 *     those columns; null if gaps are not filled
 */
public record ResultShape(
        TableShape windows,
        RowProgram select,
        List<Integer> filled,
        @Nullable RowProgram emptySelect)
        implements Serializable {}
