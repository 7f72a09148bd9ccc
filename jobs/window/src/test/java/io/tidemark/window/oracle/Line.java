package io.tidemark.window.oracle;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One row of a result. An empty window of a FILL has the values that its mode gives. */
public record Line(
        int place, long startMs, long endMs, int sequence, List<@Nullable Number> values) {
    /** What FILL(VALUE) gives every column. */
    public static final long FILL_VALUE = 7;

    /** Equal for lines that differ by rounding alone. */
    public boolean isCloseTo(Line other) {
        return place == other.place
                && startMs == other.startMs
                && endMs == other.endMs
                && sequence == other.sequence
                && values.size() == other.values.size()
                && IntStream.range(0, values.size())
                        .allMatch(i -> isClose(values.get(i), other.values.get(i)));
    }

    private static boolean isClose(@Nullable Number one, @Nullable Number other) {
        if (one == null || other == null) {
            return one == null && other == null;
        }
        return Math.abs(one.doubleValue() - other.doubleValue())
                <= 1e-13 + 1e-11 * Math.abs(one.doubleValue());
    }

    /** An empty window between two others, of which a mode may need one or none. */
    public static Line filled(
            int place,
            long startMs,
            long endMs,
            String mode,
            @Nullable Line previous,
            @Nullable Line next,
            int columns) {
        List<@Nullable Number> values = new ArrayList<>();
        for (int i = 0; i < columns; i++) {
            values.add(
                    switch (mode) {
                        case "PREV" -> previous.values.get(i);
                        case "NEXT" -> next.values.get(i);
                        case "VALUE" -> Long.valueOf(FILL_VALUE);
                        case "LINEAR" ->
                                linear(
                                        previous.values.get(i),
                                        next.values.get(i),
                                        startMs - previous.startMs,
                                        next.startMs - previous.startMs);
                        default -> null;
                    });
        }
        return new Line(place, startMs, endMs, 0, values);
    }

    private static @Nullable Number linear(
            @Nullable Number from, @Nullable Number to, long part, long whole) {
        if (from instanceof Long low && to instanceof Long high) {
            return (low * whole + (high - low) * part) / whole;
        }
        return from == null || to == null
                ? null
                : (from.doubleValue() * (double) (whole - part) + to.doubleValue() * (double) part)
                        / (double) whole;
    }

    public static void assertSame(Collection<Line> actual, Collection<Line> expected) {
        Comparator<Line> order =
                Comparator.comparingInt(Line::place)
                        .thenComparingLong(Line::startMs)
                        .thenComparingLong(Line::endMs)
                        .thenComparingInt(Line::sequence);
        List<Line> got = actual.stream().sorted(order).toList();
        List<Line> wanted = expected.stream().sorted(order).toList();
        for (int i = 0; i < Math.max(got.size(), wanted.size()); i++) {
            Line one = i < got.size() ? got.get(i) : null;
            Line other = i < wanted.size() ? wanted.get(i) : null;
            if (one == null || other == null || !one.isCloseTo(other)) {
                throw new AssertionError(
                        "Row %d of %d is%n%s, but should be%n%s"
                                .formatted(i, wanted.size(), one, other));
            }
        }
    }
}
