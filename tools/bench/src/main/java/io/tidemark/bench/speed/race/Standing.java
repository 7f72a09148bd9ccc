package io.tidemark.bench.speed.race;

import io.tidemark.bench.support.Figures;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.function.ToDoubleFunction;

/** A contestant's laps in one race. */
public record Standing(String race, String name, boolean isOurs, List<Lap> laps) {
    public double median(ToDoubleFunction<Lap> figure) {
        return Figures.median(laps, figure);
    }

    public double rate() {
        return median(Lap::rate);
    }

    DoubleSummaryStatistics rates() {
        return laps.stream().mapToDouble(Lap::rate).summaryStatistics();
    }

    /** In the worst lap. */
    public long wrong() {
        return laps.stream().mapToLong(Lap::wrong).max().orElseThrow();
    }
}
