package io.tidemark.cli.local;

import io.tidemark.common.metrics.StreamCounter;
import io.tidemark.common.metrics.StreamStatistics;
import java.time.Duration;
import java.util.Locale;
import java.util.OptionalLong;

/** Puts a stream's figures into the few lines that end a run. */
final class StreamSummary {
    private StreamSummary() {}

    static String of(String job, StreamStatistics figures) {
        String counts =
                String.format(
                        Locale.ROOT,
                        "%s, stream '%s': %,d in, %,d applied, %,d skipped, %,d expired, %,d"
                                + " malformed%n  %,d late, %,d corrected",
                        job,
                        figures.stream(),
                        figures.get(StreamCounter.IN),
                        figures.get(StreamCounter.APPLIED),
                        figures.get(StreamCounter.SKIPPED),
                        figures.get(StreamCounter.EXPIRED),
                        figures.get(StreamCounter.MALFORMED),
                        figures.get(StreamCounter.LATE),
                        figures.get(StreamCounter.CORRECTED));
        OptionalLong watermarkDelayMs = figures.coveringWatermarkDelayMs();
        if (watermarkDelayMs.isEmpty()) {
            return counts;
        }
        String delay = asWritten(watermarkDelayMs.getAsLong());
        return counts + "; WATERMARK " + delay + " would have covered 99.9% of the rows";
    }

    /** In the largest unit that leaves a whole number. */
    private static String asWritten(long ms) {
        Duration time = Duration.ofMillis(ms);
        if (time.toMillisPart() > 0) {
            return ms + "a";
        } else if (time.isZero() || time.toSecondsPart() > 0) {
            return time.toSeconds() + "s";
        } else if (time.toMinutesPart() > 0) {
            return time.toMinutes() + "m";
        }
        return time.toHoursPart() > 0 ? time.toHours() + "h" : time.toDays() + "d";
    }
}
