package io.tidemark.cli.verify;

import io.tidemark.merge.verify.Finding;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What one {@link VerificationRun} has found in one target table. */
final class TargetReport {
    /** Further faults are only counted. */
    static final int MAX_HELD = 100_000;

    private final String table;
    private final Map<Finding, Integer> suspects = new HashMap<>();
    private final boolean suspectsAll;
    private final List<Finding> faults = new ArrayList<>();
    private final Map<Finding.Kind, Long> counts = new EnumMap<>(Finding.Kind.class);
    private final Map<String, Long> tolerated = new TreeMap<>();

    /**
     * If there was an earlier run, a difference is a fault only if that run found the very same
     * one. Any other may be a change in flight.
     */
    TargetReport(String table, @Nullable TargetReport earlier) {
        this.table = table;
        this.suspectsAll = earlier == null || earlier.faultCount() > MAX_HELD;
        if (earlier != null) {
            earlier.faults.forEach(fault -> suspects.merge(fault, 1, Integer::sum));
        }
    }

    void add(Finding finding) {
        if (finding.kind() == Finding.Kind.NO_ROW) {
            return;
        } else if (finding.kind() == Finding.Kind.EQUAL) {
            counts.merge(finding.kind(), 1L, Long::sum);
        } else if (!finding.tolerance().isEmpty()) {
            tolerated.merge(finding.tolerance(), 1L, Long::sum);
        } else if (!suspectsAll && !takeSuspect(finding)) {
            tolerated.merge("in flight", 1L, Long::sum);
        } else {
            counts.merge(finding.kind(), 1L, Long::sum);
            if (faults.size() < MAX_HELD) {
                faults.add(finding);
            }
        }
    }

    private boolean takeSuspect(Finding finding) {
        return suspects.containsKey(finding) && suspects.merge(finding, -1, Integer::sum) >= 0;
    }

    String table() {
        return table;
    }

    private long count(Finding.Kind kind) {
        return counts.getOrDefault(kind, 0L);
    }

    long faultCount() {
        return count(Finding.Kind.MISSING)
                + count(Finding.Kind.EXTRA)
                + count(Finding.Kind.DIFFERENT);
    }

    boolean hasJudgedNothing() {
        return counts.isEmpty() && !tolerated.isEmpty();
    }

    List<Finding> faults() {
        return faults.stream().sorted(Comparator.comparing(Finding::key)).toList();
    }

    String summary() {
        StringBuilder text =
                new StringBuilder(
                        String.format(
                                Locale.ROOT,
                                "%s: %,d equal, %,d missing, %,d extra, %,d different",
                                table,
                                count(Finding.Kind.EQUAL),
                                count(Finding.Kind.MISSING),
                                count(Finding.Kind.EXTRA),
                                count(Finding.Kind.DIFFERENT)));
        tolerated.forEach(
                (reason, rows) ->
                        text.append(
                                String.format(
                                        Locale.ROOT, "%n  %,d not judged: %s", rows, reason)));
        if (faultCount() > MAX_HELD) {
            text.append(String.format(Locale.ROOT, "%n  only %,d are listed", MAX_HELD));
        }
        return text.toString();
    }
}
