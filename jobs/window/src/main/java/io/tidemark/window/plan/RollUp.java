package io.tidemark.window.plan;

import io.tidemark.common.error.Position;
import io.tidemark.common.plan.IntervalWindows;
import io.tidemark.common.syntax.IntervalLength;
import io.tidemark.common.syntax.WindowClause;
import io.tidemark.window.kind.Grid;
import java.math.BigInteger;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.stream.LongStream;

/**
 * An {@code INTERVAL} over the tumbling windows of another stream. Each of its bounds must be one
 * of theirs: a day in Kolkata starts at 18:30 UTC, so it cannot be summed from the hours of UTC.
 */
record RollUp(IntervalWindows outer, Position position) {
    // Time zones follow no formula, so bounds are sampled: enough to cover years of daylight
    // saving, and from a fixed date, so that a script gets the same answer at each start.
    private static final long TRIED_FROM_MS = Instant.parse("2025-01-01T00:00:00Z").toEpochMilli();
    private static final int TRIED_WINDOWS = 1_000;

    private static final IntervalLength DAY = new IntervalLength(1, IntervalLength.Unit.DAY);

    private record Tumbling(IntervalLength size, IntervalLength offset) {
        @Override
        public String toString() {
            String shift = offset.amount() == 0 ? "" : ", " + text(offset);
            return "INTERVAL(" + text(size) + shift + ")";
        }
    }

    /** Sliding windows overlap by design, so they count where they start. */
    void demandFit(IntervalWindows inner) {
        WindowClause.Interval clause = inner.clause();
        Tumbling given = new Tumbling(clause.size(), clause.offset());
        if (inner.instants() != outer.instants()
                || clause.size().shortestMs() != clause.step().shortestMs()
                || fits(Grid.of(clause.size(), clause.offset(), clause.step(), inner.zone()))) {
            return;
        }
        throw position.error(
                "some windows of stream '%s' lie across a bound of this stream's windows%s, so their rows would count on the wrong side. Give stream '%1$s' %s in place of %s, or read its table here."
                        .formatted(
                                inner.stream(),
                                outer.instants() ? " in " + outer.zone() : "",
                                nearestFit(given.size(), inner.zone()),
                                given));
    }

    /** That size at another offset, or else days, or else the longest fixed size that fits. */
    private Tumbling nearestFit(IntervalLength size, ZoneId zone) {
        for (IntervalLength tried : List.of(size, DAY)) {
            for (IntervalLength offset : List.of(IntervalLength.ZERO, outer.clause().offset())) {
                if (tried.shortestMs() <= size.shortestMs()
                        && tried.unit() != IntervalLength.Unit.MILLISECOND
                        && offset.shortestMs() < tried.shortestMs()
                        && fits(Grid.of(tried, offset, tried, zone))) {
                    return new Tumbling(tried, offset);
                }
            }
        }
        return longestFixedFit(size.shortestMs());
    }

    private Tumbling longestFixedFit(long dividendMs) {
        long firstMs = boundsMs().findFirst().orElseThrow();
        long sizeMs =
                boundsMs()
                        .mapToObj(boundMs -> BigInteger.valueOf(boundMs - firstMs))
                        .reduce(BigInteger.valueOf(dividendMs), BigInteger::gcd)
                        .longValue();
        return new Tumbling(
                new IntervalLength(sizeMs, IntervalLength.Unit.MILLISECOND),
                new IntervalLength(
                        Math.floorMod(firstMs, sizeMs), IntervalLength.Unit.MILLISECOND));
    }

    private boolean fits(Grid inner) {
        return boundsMs().allMatch(ms -> inner.startMs(inner.lastStartingBy(ms)) == ms);
    }

    private LongStream boundsMs() {
        WindowClause.Interval clause = outer.clause();
        Grid grid = Grid.of(clause.size(), clause.offset(), clause.step(), outer.zone());
        long first = grid.lastStartingBy(TRIED_FROM_MS);
        return LongStream.range(first, first + TRIED_WINDOWS)
                .flatMap(window -> LongStream.of(grid.startMs(window), grid.endMs(window)));
    }

    private static String text(IntervalLength length) {
        return switch (length.unit()) {
            case MONTH -> length.amount() + "n";
            case DAY -> length.amount() + "d";
            case MILLISECOND -> inLargestUnit(length.amount());
        };
    }

    private static String inLargestUnit(long ms) {
        if (ms % 3_600_000 == 0) {
            return ms / 3_600_000 + "h";
        } else if (ms % 60_000 == 0) {
            return ms / 60_000 + "m";
        }
        return ms % 1_000 == 0 ? ms / 1_000 + "s" : ms + "a";
    }
}
