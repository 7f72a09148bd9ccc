package io.tidemark.cli.verify;

import io.tidemark.cli.status.Amounts;
import io.tidemark.common.input.Tolerance;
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

    /**
     * A target.
     *
     * @param job the one that writes it
     * @param output its name in that job's script, or that of its mirror
     * @param member its name within a mirror, or empty
     */
    record Target(String title, String job, String output, String member) {}

    private final Target target;
    private final List<String> unclosedCounters = new ArrayList<>();
    private final Map<Finding, Integer> suspects = new HashMap<>();
    private final boolean suspectsAll;
    private final List<Finding> faults = new ArrayList<>();
    private final Map<Finding.Kind, Long> counts = new EnumMap<>(Finding.Kind.class);
    private final Map<String, Long> tolerated = new TreeMap<>();

    /**
     * If there was an earlier run, a difference is a fault only if that run found the very same
     * one. Any other may be a change in flight.
     */
    TargetReport(Target target, @Nullable TargetReport earlier) {
        this.target = target;
        this.suspectsAll = earlier == null || earlier.faultCount() > MAX_HELD;
        if (earlier != null) {
            earlier.faults.forEach(fault -> suspects.merge(fault, 1, Integer::sum));
        }
    }

    synchronized void add(Finding finding) {
        if (finding.kind() == Finding.Kind.NO_ROW) {
            return;
        } else if (finding.kind() == Finding.Kind.EQUAL) {
            counts.merge(finding.kind(), 1L, Long::sum);
        } else if (!finding.tolerance().isEmpty()) {
            tolerated.merge(finding.tolerance(), 1L, Long::sum);
        } else if (finding.kind() != Finding.Kind.REJECTED
                && !suspectsAll
                && !takeSuspect(finding)) {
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

    Target target() {
        return target;
    }

    /** Has it account for the results that the streams ahead of it still hold back. */
    void expectUnclosed(List<Tolerance> tolerances) {
        tolerances.stream()
                .filter(tolerance -> tolerance.span() == Tolerance.Span.UNCLOSED)
                .map(Tolerance::reason)
                .distinct()
                .forEach(unclosedCounters::add);
    }

    void addUnclosed(Map<String, Object> accumulators) {
        for (String reason : unclosedCounters) {
            if (accumulators.get(reason) instanceof Long results && results > 0) {
                tolerated.put(reason, results);
            }
        }
    }

    long count(Finding.Kind kind) {
        return counts.getOrDefault(kind, 0L);
    }

    /** The faults that the job could mend, or that may be in flight. */
    long differences() {
        return count(Finding.Kind.MISSING)
                + count(Finding.Kind.EXTRA)
                + count(Finding.Kind.DIFFERENT);
    }

    long faultCount() {
        return differences() + count(Finding.Kind.REJECTED);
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
                                target.title,
                                count(Finding.Kind.EQUAL),
                                count(Finding.Kind.MISSING),
                                count(Finding.Kind.EXTRA),
                                count(Finding.Kind.DIFFERENT)));
        if (count(Finding.Kind.REJECTED) > 0) {
            text.append(", and it lacks ")
                    .append(Amounts.count(count(Finding.Kind.REJECTED), "rejected source row"));
        }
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
