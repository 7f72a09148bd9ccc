package io.tidemark.common.metrics;

import org.apache.flink.api.common.accumulators.Accumulator;
import org.apache.flink.api.common.accumulators.SimpleAccumulator;

/** Carries a stream's figures to whoever waits for the job's result. */
final class FiguresAccumulator implements SimpleAccumulator<StreamFigures> {
    private static final long serialVersionUID = 1L;

    private StreamFigures figures;

    FiguresAccumulator(StreamFigures figures) {
        this.figures = figures;
    }

    @Override
    public void add(StreamFigures more) {
        figures.add(more);
    }

    @Override
    public StreamFigures getLocalValue() {
        return figures;
    }

    @Override
    public void resetLocal() {
        figures = new StreamFigures(figures.stream());
    }

    @Override
    public void merge(Accumulator<StreamFigures, StreamFigures> other) {
        add(other.getLocalValue());
    }

    @Override
    public FiguresAccumulator clone() {
        FiguresAccumulator copy = new FiguresAccumulator(new StreamFigures(figures.stream()));
        copy.add(figures);
        return copy;
    }
}
