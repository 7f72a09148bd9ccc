package io.tidemark.bench.support;

import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;

/** Computes and formats the figures of the reports, the same way in every locale. */
public final class Figures {
    private Figures() {}

    public static String format(String pattern, double number) {
        return String.format(Locale.ROOT, pattern, number);
    }

    /** Rounded, with separators between the thousands. */
    public static String whole(double number) {
        return format("%,.0f", number);
    }

    public static <T> double median(List<T> all, ToDoubleFunction<T> figure) {
        double[] sorted = all.stream().mapToDouble(figure).sorted().toArray();
        return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
    }
}
