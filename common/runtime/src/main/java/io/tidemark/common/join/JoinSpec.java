package io.tidemark.common.join;

import io.tidemark.common.flink.RowProgram;
import java.io.Serializable;
import java.util.List;
import java.util.function.BiPredicate;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;

/**
 * One join of two inputs by equal keys, as Flink has planned it.
 *
 * @param name names it in rejects
 * @param pairType the left row's columns, and then the right one's
 * @param condition what two rows with one key must meet besides
 * @param program filters and projects each pair
 */
public record JoinSpec(
        String name,
        Input left,
        Input right,
        RowType pairType,
        RowTest condition,
        RowProgram program)
        implements Serializable {

    /** One of the two inputs. */
    public enum Side {
        LEFT,
        RIGHT;

        Side other() {
            return this == LEFT ? RIGHT : LEFT;
        }
    }

    /**
     * An input of the join.
     *
     * @param key gives a row's key
     * @param matchesNothingIfNull the columns of the key that {@code =} compares
     * @param outer whether a row without a match still gives a result
     * @param hasClock whether the event time of the stream behind the join comes from here
     */
    public record Input(
            RowType rowType,
            KeySelector<RowData, RowData> key,
            List<Integer> matchesNothingIfNull,
            boolean outer,
            boolean hasClock)
            implements Serializable {}

    /** Starts the test of a left and a right row. */
    public interface RowTest extends Serializable {
        BiPredicate<RowData, RowData> start(AbstractStreamOperator<?> host) throws Exception;
    }

    Input input(Side side) {
        return side == Side.LEFT ? left : right;
    }
}
