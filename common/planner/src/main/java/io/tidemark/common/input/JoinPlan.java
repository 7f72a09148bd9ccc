package io.tidemark.common.input;

import io.tidemark.common.flink.RowProgram;
import io.tidemark.common.join.JoinSpec;
import java.util.stream.Stream;

/**
 * Joins of our own inputs, with the filters and projections that Flink's planner has put between
 * them.
 */
public sealed interface JoinPlan {

    /** The rows of a table or a stream's result, through a program. */
    record Scan(ChangeInput input, RowProgram program) implements JoinPlan {}

    /** Two plans, joined. */
    record Join(JoinPlan left, JoinPlan right, JoinSpec spec) implements JoinPlan {}

    /**
     * Where the event time of the joined rows comes from: a column of an input's rows, after a
     * program.
     */
    record TimeOrigin(ChangeInput input, RowProgram program, int column) {}

    /** A plan, and the origin of one of its columns. */
    record Timed(Join plan, TimeOrigin time) {}

    /** An input comes once for each time that it is read. */
    default Stream<ChangeInput> inputs() {
        return this instanceof Join join
                ? Stream.concat(join.left.inputs(), join.right.inputs())
                : Stream.of(((Scan) this).input);
    }
}
