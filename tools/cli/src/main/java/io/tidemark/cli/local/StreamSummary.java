package io.tidemark.cli.local;

import io.tidemark.common.metrics.StreamCounter;
import io.tidemark.common.metrics.StreamStatistics;
import java.time.Duration;
import java.util.Locale;

/** Puts a stream's figures into the few lines that end a run. */
final class StreamSummary {
    private static final Duration LONGEST_ADVISED_DELAY = Duration.ofHours(1);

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
        return counts + adviceOn(figures);
    }

    /** A long WATERMARK would hold back every window, for the sake of a few corrections. */
    private static String adviceOn(StreamStatistics figures) {
        long coveringMs = figures.coveringWatermarkDelayMs().orElse(Long.MAX_VALUE);
        String advice = "";
        if (coveringMs <= LONGEST_ADVISED_DELAY.toMillis()) {
            advice =
                    "; WATERMARK %s would have covered 99.9%% of the rows, and delayed each window as long"
                            .formatted(asWritten(coveringMs));
        }
        long expired = figures.get(StreamCounter.EXPIRED);
        if (expired > figures.insertsAndUpdatesBehindClock()) {
            return advice
                    + "%n  Deletes have expired. If they purge the source, add IGNORE DELETE AFTER, with the time of DELETE_MARK."
                            .formatted();
        } else if (expired > 0) {
            return advice
                    + "%n  Changes came up to %s late. To apply those that expire, write a longer DELETE_MARK, in place of any IGNORE EXPIRED 1. That takes state, and delays no window."
                            .formatted(asWritten(figures.longestLatenessMs()));
        }
        return advice;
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
