package io.tidemark.window.plan;

import io.tidemark.common.plan.StreamContext;
import io.tidemark.common.plan.StreamPlanner;
import io.tidemark.common.syntax.StreamStatement;

/** Plans the streams that have a window. */
public final class WindowPlanner implements StreamPlanner {
    @Override
    public boolean accepts(StreamStatement stream) {
        return stream.window() != null;
    }

    @Override
    public Result plan(StreamStatement stream, StreamContext input) {
        return new WindowPlan(stream, input).result();
    }
}
