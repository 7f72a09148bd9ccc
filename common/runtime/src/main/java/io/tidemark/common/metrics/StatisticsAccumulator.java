package io.tidemark.common.metrics;

import org.apache.flink.api.common.accumulators.Accumulator;
import org.apache.flink.api.common.accumulators.SimpleAccumulator;

/** Carries a stream's figures to whoever waits for the job's result. */
final class StatisticsAccumulator implements SimpleAccumulator<StreamStatistics> {
    private StreamStatistics figures;

    StatisticsAccumulator(StreamStatistics figures) {
        this.figures = figures;
    }

    @Override
    public void add(StreamStatistics more) {
        figures.add(more);
    }

    @Override
    public StreamStatistics getLocalValue() {
        return figures;
    }

    @Override
    public void resetLocal() {
        figures = new StreamStatistics(figures.stream());
    }

    @Override
    public void merge(Accumulator<StreamStatistics, StreamStatistics> other) {
        add(other.getLocalValue());
    }

    @Override
    public StatisticsAccumulator clone() {
        StatisticsAccumulator copy =
                new StatisticsAccumulator(new StreamStatistics(figures.stream()));
        copy.add(figures);
        return copy;
    }
}
