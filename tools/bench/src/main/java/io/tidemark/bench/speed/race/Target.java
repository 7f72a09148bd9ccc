package io.tidemark.bench.speed.race;

import java.util.Locale;

/** The bound that a figure is held to. */
public record Target(double bound, boolean isUpper) {
    public static Target atLeast(double bound) {
        return new Target(bound, false);
    }

    public static Target atMost(double bound) {
        return new Target(bound, true);
    }

    boolean isMetBy(double figure) {
        return isUpper ? figure <= bound : figure >= bound;
    }

    @Override
    public String toString() {
        return String.format(Locale.ROOT, "%s %.2f", isUpper ? "at most" : "at least", bound);
    }
}
