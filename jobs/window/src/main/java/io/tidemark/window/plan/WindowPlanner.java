package io.tidemark.window.plan;

import io.tidemark.common.plan.StreamContext;
import io.tidemark.common.plan.StreamPlanner;
import io.tidemark.common.syntax.StreamStatement;

/** Plans the streams that have a window, or that compare each row with the previous one. */
public final class WindowPlanner implements StreamPlanner {
    @Override
    public boolean accepts(StreamStatement stream) {
        return !stream.onlyOrders();
    }

    @Override
    public Result plan(StreamStatement stream, StreamContext input) {
        return stream.window() == null
                ? new RowFunctionPlan(stream, input).result()
                : new WindowPlan(stream, input).result();
    }
}
