package io.tidemark.common.error;

import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.TreeSet;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Words the remedy for a name that is not known. */
public final class Suggestion {
    private Suggestion() {}

    /** "Did you mean 'x'?" if a known name is close, or else the list of known names. */
    public static String forName(String unknown, Collection<String> known) {
        return closest(unknown, known)
                .map(name -> "Did you mean '" + name + "'?")
                .orElseGet(() -> "Use one of: " + String.join(", ", new TreeSet<>(known)) + ".");
    }

    /**
     * The same for names that may be many: up to three that are close, or else the first twenty.
     */
    public static String amongMany(String unknown, Collection<String> known) {
        List<String> others =
                known.stream().filter(name -> !name.equals(unknown)).distinct().sorted().toList();
        List<String> near =
                others.stream()
                        .filter(
                                name ->
                                        closest(unknown, List.of(name)).isPresent()
                                                || (name.length() > 3
                                                        && unknown.length() > 3
                                                        && (name.contains(unknown)
                                                                || unknown.contains(name))))
                        .sorted(Comparator.comparingInt(name -> distance(unknown, name)))
                        .limit(3)
                        .toList();
        if (!near.isEmpty()) {
            return "Did you mean '" + String.join("' or '", near) + "'?";
        }
        return others.isEmpty()
                ? ""
                : "Use one of: "
                        + String.join(", ", others.subList(0, Math.min(others.size(), 20)))
                        + (others.size() > 20 ? ", ..." : ".");
    }

    public static Optional<String> closest(String unknown, Collection<String> known) {
        return known.stream()
                .filter(name -> distance(unknown, name) <= Math.min(2, name.length() / 2))
                .min(Comparator.comparingInt(name -> distance(unknown, name)));
    }

    private static int distance(String left, String right) {
        return LevenshteinDistance.getDefaultInstance()
                .apply(left.toLowerCase(Locale.ROOT), right.toLowerCase(Locale.ROOT));
    }
}
