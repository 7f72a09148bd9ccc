package io.tidemark.cli.local;

import io.tidemark.common.metrics.Count;
import io.tidemark.common.metrics.StreamFigures;
import java.time.Duration;
import java.util.Locale;
import java.util.OptionalLong;

/** Puts a stream's figures into the few lines that end a run. */
final class StreamSummary {
    private StreamSummary() {}

    static String of(String job, StreamFigures figures) {
        String counts =
                String.format(
                        Locale.ROOT,
                        "%s, stream '%s': %,d in, %,d applied, %,d skipped, %,d expired, %,d"
                                + " malformed%n  %,d late, %,d corrected",
                        job,
                        figures.stream(),
                        figures.get(Count.IN),
                        figures.get(Count.APPLIED),
                        figures.get(Count.SKIPPED),
                        figures.get(Count.EXPIRED),
                        figures.get(Count.MALFORMED),
                        figures.get(Count.LATE),
                        figures.get(Count.CORRECTED));
        OptionalLong watermarkMs = figures.coveringWatermarkMs();
        return watermarkMs.isEmpty()
                ? counts
                : counts
                        + "; WATERMARK "
                        + asWritten(watermarkMs.getAsLong())
                        + " would have covered 99.9% of the rows";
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
