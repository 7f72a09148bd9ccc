package io.tidemark.window.kind;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** The times from one millisecond to another, both included. */
public record TimeRange(long fromMs, long toMs) {
    /** Before and after every row, with room to add a window's size. */
    public static final long BEGINNING = Long.MIN_VALUE / 2;

    public static final long NEVER = Long.MAX_VALUE / 2;

    public static final TimeRange ALL = new TimeRange(BEGINNING, NEVER);

    /** The least range that holds both. */
    public TimeRange spanning(TimeRange other) {
        return new TimeRange(Math.min(fromMs, other.fromMs), Math.max(toMs, other.toMs));
    }

    /** The same times, as ranges that are in order and do not overlap. */
    public static List<TimeRange> joined(List<TimeRange> ranges) {
        if (ranges.size() < 2) {
            return ranges;
        }
        List<TimeRange> joined = new ArrayList<>();
        for (TimeRange range :
                ranges.stream().sorted(Comparator.comparingLong(TimeRange::fromMs)).toList()) {
            int last = joined.size() - 1;
            if (last >= 0 && range.fromMs <= joined.get(last).toMs) {
                joined.set(last, joined.get(last).spanning(range));
            } else {
                joined.add(range);
            }
        }
        return joined;
    }
}
