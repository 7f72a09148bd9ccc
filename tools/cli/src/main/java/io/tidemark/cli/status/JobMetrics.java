package io.tidemark.cli.status;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import io.tidemark.common.metrics.ProgressMetrics;
import io.tidemark.common.metrics.SourceLag;
import io.tidemark.common.metrics.StreamCounter;
import io.tidemark.common.rejects.Rejects;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.LongBinaryOperator;
import java.util.stream.Stream;
import org.apache.commons.lang3.math.NumberUtils;
import org.jspecify.annotations.Nullable;

/** The values that a job's subtasks report for the metrics that the commands show. */
public final class JobMetrics {
    static final String UNREAD = "pendingRecords";
    static final String CLOCK = "clockMs";

    public static final Set<String> NAMES =
            Stream.concat(
                            Stream.of(
                                    SourceLag.METRIC,
                                    UNREAD,
                                    CLOCK,
                                    StreamCounter.LATE.metric(),
                                    Rejects.METRIC,
                                    Rejects.METRIC_IN_DATABASES,
                                    ProgressMetrics.READ_UP_TO,
                                    ProgressMetrics.CHANGES_READ,
                                    ProgressMetrics.CATCHING_UP,
                                    ProgressMetrics.LOG_HELD),
                            TableReport.METRICS.stream())
                    .collect(toSet());

    private final Map<String, List<Double>> values = new HashMap<>();

    /** By table, by the id of the group, and by name. */
    private final Map<String, Map<String, Map<String, String>>> ofTables = new TreeMap<>();

    /**
     * Adds one value.
     *
     * @param group tells the subtask, the operator and its groups from all others
     * @param table that of the group {@code table}, if it is in one
     */
    public void add(String group, @Nullable String table, String name, String value) {
        if (table != null && TableReport.METRICS.contains(name)) {
            ofTables.computeIfAbsent(table, unused -> new TreeMap<>())
                    .computeIfAbsent(group, unused -> new HashMap<>())
                    .put(name, value);
            return;
        }
        double number = NumberUtils.toDouble(value, Double.NaN);
        if (!Double.isNaN(number)) {
            values.computeIfAbsent(name, unused -> new ArrayList<>()).add(number);
        }
    }

    /** Null if nothing reports any of them. */
    private @Nullable Long reduce(LongBinaryOperator how, String... names) {
        return Stream.of(names)
                .flatMap(name -> values.getOrDefault(name, List.of()).stream())
                .map(Double::longValue)
                .reduce(how::applyAsLong)
                .orElse(null);
    }

    public JobFigures figures() {
        return new JobFigures(
                reduce(Math::max, SourceLag.METRIC),
                reduce(Long::sum, UNREAD),
                reduce(Math::min, CLOCK),
                reduce(Long::sum, StreamCounter.LATE.metric()),
                reduce(Long::sum, Rejects.METRIC, Rejects.METRIC_IN_DATABASES),
                reduce(Long::sum, ProgressMetrics.LOG_HELD),
                reduce(Long::sum, ProgressMetrics.CHANGES_READ),
                reduce(Math::min, ProgressMetrics.READ_UP_TO),
                requireNonNullElse(reduce(Math::max, ProgressMetrics.CATCHING_UP), 0L) > 0,
                ofTables.entrySet().stream()
                        .map(
                                table ->
                                        TableReport.of(
                                                table.getKey(),
                                                List.copyOf(table.getValue().values())))
                        .toList());
    }
}
